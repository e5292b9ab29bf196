// Pseudopotentials, starting moments and the functional.
#include <algorithm>
#include <cmath>

#include "io/pw/resolve.hpp"
#include "io/upf.hpp"
#include "pseudo/elements.hpp"
#include "pseudo/gth.hpp"

namespace swell::pw {
namespace {

Pseudopotential load(const SpeciesRow& row, const std::string& pseudo_dir, bool spin_orbit) {
  const std::string element = element_of_label(row.label).value_or(row.label);
  if (auto built_in = built_in_pseudopotential(row.file, element)) return std::move(*built_in);
  if (row.file.starts_with('/') || pseudo_dir.empty()) return read_upf(row.file, spin_orbit);
  return read_upf(pseudo_dir + (pseudo_dir.ends_with('/') ? "" : "/") + row.file, spin_orbit);
}

/// A built-in name stands for a different potential with each element.
bool is_same_source(const SpeciesRow& row, const SpeciesRow& other, const Pseudopotential& loaded) {
  return row.file == other.file &&
         (!loaded.path.empty() || element_of_label(row.label) == loaded.element);
}

Pseudopotential load_once(const Input& input, const SpeciesRow& row, const std::string& pseudo_dir,
                          const std::vector<Species>& earlier) {
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    if (is_same_source(row, input.cards.species.rows[i], earlier[i].pseudo))
      return earlier[i].pseudo;
  }
  return input.diagnostics.blame(row.line, "species " + shown(row.label), [&] {
    return load(row, pseudo_dir, input.settings.logical("lspinorb"));
  });
}

/// The values are m/ρ, unless any reaches 1: then all are moments in Bohr magnetons.
void set_starting_polarizations(const Input& input, std::vector<Species>& species) {
  const Settings& settings = input.settings;
  const int line = settings.line("starting_magnetization");
  const std::vector<double> values = settings.reals("starting_magnetization");
  const auto end = values.begin() + std::ssize(species);
  const auto is_nonzero = [](double value) { return value != 0; };
  const bool is_polarized = std::any_of(values.begin(), end, is_nonzero);

  if (settings.integer("nspin") == 1 && !has_spinors(settings)) {
    if (is_polarized)
      input.diagnostics.warn(line, "starting_magnetization needs nspin = 2 or noncolin to act.");
    return;
  }
  if (std::any_of(end, values.end(), is_nonzero)) {
    input.diagnostics.warn(
        line,
        "starting_magnetization beyond ntyp = {} is unused: its subscript counts "
        "species, not atoms.",
        species.size());
  }
  if (!is_polarized && !has_spinors(settings) && !settings.is_set("tot_magnetization")) {
    if (!settings.is_set("starting_magnetization")) {
      input.diagnostics.fail(settings.line("nspin"),
                             "nspin = 2 needs something to tell the spins apart. Set "
                             "starting_magnetization for a species, or tot_magnetization.");
    }
    input.diagnostics.warn(line, "every starting_magnetization is 0, so no moment can form.");
  }
  const bool are_moments =
      std::any_of(values.begin(), end, [](double m) { return std::abs(m) >= 1; });
  for (std::size_t i = 0; i < species.size(); ++i) {
    const double polarization = are_moments ? values[i] / species[i].pseudo.valence : values[i];
    species[i].starting_polarization = std::clamp(polarization, -1.0, 1.0);
  }
}

void set_starting_directions(const Settings& settings, std::vector<Species>& species) {
  const std::vector<double> polar = settings.reals("angle1");
  const std::vector<double> azimuth = settings.reals("angle2");
  for (std::size_t i = 0; i < species.size(); ++i) {
    const double theta = polar[i] * pi / 180;
    const double phi = azimuth[i] * pi / 180;
    species[i].starting_direction = {std::sin(theta) * std::cos(phi),
                                     std::sin(theta) * std::sin(phi), std::cos(theta)};
  }
}

}  // namespace

std::vector<Species> resolve_species(const Input& input, const std::string& pseudo_dir) {
  std::vector<Species> species;
  for (const SpeciesRow& row : input.cards.species.rows) {
    Pseudopotential pseudo = load_once(input, row, pseudo_dir, species);
    if (element_of_label(row.label).value_or(pseudo.element) != pseudo.element) {
      input.diagnostics.warn(
          row.line, "the label {} suggests another element than {}, for which {} was made.",
          shown(row.label), pseudo.element, pseudo.name);
    }
    const double mass = row.mass > 0 ? row.mass : standard_mass(pseudo.element).value_or(0);
    species.push_back({row.label, mass, std::move(pseudo)});
  }
  set_starting_polarizations(input, species);
  set_starting_directions(input.settings, species);
  return species;
}

Functional resolve_functional(const Input& input, const std::vector<Species>& species) {
  const Diagnostics& diagnostics = input.diagnostics;
  if (input.settings.is_set("input_dft")) {
    return diagnostics.blame(input.settings.line("input_dft"), "input_dft",
                             [&] { return parse_functional(input.settings.text("input_dft")); });
  }
  const std::vector<SpeciesRow>& rows = input.cards.species.rows;
  const auto functional_of = [&](std::size_t i) {
    return diagnostics.blame(rows[i].line, rows[i].file,
                             [&] { return parse_functional(species[i].pseudo.functional); });
  };
  Functional first = functional_of(0);
  for (std::size_t i = 1; i < species.size(); ++i) {
    const Functional other = functional_of(i);
    if (other == first) continue;
    diagnostics.fail(rows[i].line,
                     "{} was made for the functional {}, but {} for {}. Use files of one "
                     "functional, or impose one with input_dft.",
                     rows[i].file, other.name, rows[0].file, first.name);
  }
  return first;
}

}  // namespace swell::pw
