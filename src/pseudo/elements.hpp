// The periodic table, from hydrogen to lawrencium.
#pragma once

#include <optional>
#include <string>

namespace swell {

inline constexpr int n_elements = 103;

/// "Fe" for 26.
std::string element_symbol(int atomic_number);

/// 26 for "Fe"; nothing for a string that is not exactly a symbol.
std::optional<int> atomic_number(const std::string& symbol);

/// The standard atomic weight in daltons, or the mass number of a long-lived isotope.
std::optional<double> standard_mass(const std::string& symbol);

/// In bohr; a middling one for a string that is not a symbol.
double covalent_radius(const std::string& symbol);

/// The symbol with which a species label starts, in any case: "Fe" for Fe1, Fe_up, FE or Fe2+.
/// Two letters win over one, so "CO" is cobalt and "Cx" is carbon.
std::optional<std::string> element_of_label(const std::string& label);

}  // namespace swell
