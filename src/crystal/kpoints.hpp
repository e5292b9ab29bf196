// Sampling of the Brillouin zone.
#pragma once

#include "core/vec3.hpp"

namespace swell {

struct KPoint {
  /// In units of the reciprocal lattice vectors.
  Vec3 position{};
  /// The weights of a set sum to 1.
  double weight = 0;
};

}  // namespace swell
