// Pseudopotential files in the Unified Pseudopotential Format, versions 1 and 2.
#pragma once

#include <string>

#include "pseudo/pseudopotential.hpp"

namespace swell {

/// Throws InputError, naming the file and the field, if it is damaged or unsupported.
Pseudopotential read_upf(const std::string& path);

/// The same for a file's contents; `path` serves for the name and in messages.
Pseudopotential parse_upf(const std::string& contents, const std::string& path);

}  // namespace swell
