// Pseudopotential files in the Unified Pseudopotential Format, versions 1 and 2.
#pragma once

#include <string>

#include "pseudo/pseudopotential.hpp"

namespace swell {

/// Throws InputError, naming the file and the field, if it is damaged or unsupported. A fully
/// relativistic potential is averaged over j, unless it is for `spin_orbit` coupling.
Pseudopotential read_upf(const std::string& path, bool spin_orbit = false);

/// The same for a file's contents; `path` serves for the name and in messages.
Pseudopotential parse_upf(const std::string& contents, const std::string& path,
                          bool spin_orbit = false);

}  // namespace swell
