#pragma once

#include "core/vec3.hpp"

namespace swell {

/// The lattice coordinates, from 0 to 1, of a point of a RealField. The first runs fastest.
SWELL_INLINE Vec3 grid_position(Int3 shape, Index point) {
  const Index row = point / shape.x;
  const Index plane = row / shape.y;
  return {static_cast<double>(point % shape.x) / shape.x,
          static_cast<double>(row % shape.y) / shape.y, static_cast<double>(plane) / shape.z};
}

}  // namespace swell
