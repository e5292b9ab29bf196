// The Bravais lattices, numbered and oriented as in pw.x.
#pragma once

#include <array>

#include "crystal/crystal.hpp"

namespace swell {

/// celldm holds a in bohr, b/a, c/a and three cosines; those that `ibrav` does not use are ignored.
/// Throws InputError, without a location, for an unknown ibrav (also 0) or an impossible cell.
Lattice bravais_lattice(int ibrav, const std::array<double, 6>& celldm);

}  // namespace swell
