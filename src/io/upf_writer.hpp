// Hands a pseudopotential to other programs, such as pw.x.
#pragma once

#include <iosfwd>

#include "pseudo/pseudopotential.hpp"

namespace swell {

/// Writes UPF version 2. Throws ArgumentError unless `pseudo` is norm-conserving.
void write_upf(std::ostream& out, const Pseudopotential& pseudo);

}  // namespace swell
