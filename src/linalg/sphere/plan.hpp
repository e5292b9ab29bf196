// How the work of the fused kernels is cut up to suit a device.
#pragma once

#include <optional>

#include "core/executor.hpp"
#include "linalg/sphere/layout.hpp"

namespace swell::linalg::sphere {

/// The threads that a GPU's multiprocessor holds if each has the 128 registers that double
/// precision needs, or the 64 of single. Long sticks need more.
template <class Real>
inline constexpr int most_threads = 4096 / sizeof(Real);
inline constexpr int most_long_stick_threads = 256;

struct Plan {
  /// The sticks that one team transforms.
  int tile_width;
  /// 2 if a plane is so large that its even and odd rows must go one after the other, else 1.
  int parts;
  /// The rows of a plane that are on the grid at one time.
  int rows_per_turn;
  int stick_threads;
  int plane_threads;
  /// How many planes a GPU works on at once.
  int resident_planes;
};

/// Odd, so that the elements of a column lie in different banks and cache sets.
inline int row_pitch(Int3 lengths) { return lengths.x / 2 | 1; }

inline int rows_of_last_turn(Int3 lengths, const Plan& plan) {
  return (lengths.y / plan.parts - 1) % plan.rows_per_turn + 1;
}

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
