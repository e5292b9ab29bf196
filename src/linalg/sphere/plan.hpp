// How the work of the fused kernels is cut up to suit a device.
#pragma once

#include <optional>

#include "core/executor.hpp"
#include "linalg/sphere/layout.hpp"

namespace swell::linalg::sphere {

/// The most threads in a block of any fused kernel. It leaves each 128 registers in double
/// precision and 64 in single.
template <class Real>
inline constexpr int most_threads = 4096 / sizeof(Real);
inline constexpr int most_stick_threads = 256;

struct Plan {
  int tile_width;
  int parts;
  int rows_per_turn;
  int stick_threads;
  int plane_threads;
  /// Enough teams on planes to keep the device busy to the end of a launch.
  Index plane_teams;
};

/// Odd, so that the elements of a column lie in different banks and cache sets.
inline int row_pitch(Int3 lengths) { return lengths.x / 2 | 1; }

/// The scratch of a team on a plane: its columns, and the odd points of the rows whose turn it is.
inline int plane_elements(Int3 lengths, const Plan& plan) {
  return (lengths.y / plan.parts + plan.rows_per_turn) * row_pitch(lengths);
}

inline int tile_elements(Int3 lengths, const Plan& plan) {
  return lengths.z * (plan.tile_width + 1);
}

/// For a grid whose lengths (x, y, z) all have radices. Nothing if a plane is too large for the
/// device. The library plans for the CPU and its twin for the GPU.
template <class Real>
std::optional<Plan> plan_for(const Executor& exec, Int3 lengths);

}  // namespace swell::linalg::sphere
