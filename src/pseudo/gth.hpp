// The built-in Goedecker-Teter-Hutter pseudopotentials.
#pragma once

#include <optional>
#include <string>

#include "pseudo/pseudopotential.hpp"

namespace swell {

/// The potential for `element` if `name` is gth-lda or gth-pbe, or one of them followed by -qN
/// for N valence electrons; nothing for any other name. Throws InputError, without a location,
/// if the table lacks that element or valence.
std::optional<Pseudopotential> built_in_pseudopotential(const std::string& name,
                                                        const std::string& element);

}  // namespace swell
