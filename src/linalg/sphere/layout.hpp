// How grids and spheres are laid out for the fused kernels. Here x is the grid's shortest axis and
// z its longest. A stick is the part of a sphere with given x and y.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "core/vec3.hpp"

namespace swell::linalg::sphere {

using Sphere = std::vector<Int3>;

/// The grid's axes that serve as x, y and z.
Int3 axis_order(Int3 grid);

inline Int3 permuted(Int3 v, Int3 order) { return {v[order.x], v[order.y], v[order.z]}; }

/// The smallest box around a sphere.
struct Bounds {
  Int3 lowest;
  Int3 span;
};

/// With `mirrored` it also holds −G for each G. Throws ArgumentError if it exceeds the grid.
Bounds bounds_of(const Sphere& sphere, Int3 grid, bool mirrored);

/// A line of 2·outer·inner points is transformed in two passes (passes.hpp).
struct Radices {
  int outer;
  int inner;
};

/// The radices for which kernels are compiled.
struct ShortLines {
  using Outer = std::integer_sequence<int, 2, 3, 4, 5, 6, 7, 8, 9, 10>;
  using Inner = std::integer_sequence<int, 4, 5, 6, 7, 8, 9, 10, 12, 15>;
  static constexpr int longest = 2 * 10 * 15;
};
/// These need more registers, so they have kernels of their own, and only along z.
struct LongLines {
  using Outer = std::integer_sequence<int, 10, 12, 16>;
  using Inner = std::integer_sequence<int, 16, 18, 20>;
  static constexpr int longest = 2 * 16 * 20;
};

/// Nothing if no kernel has this length.
std::optional<Radices> radices_of(int length);

/// The grid point that a transformed line holds at `position`.
int point_at(Radices radices, int position);

/// Where a plane wave and, for real functions, its mirror image lie in their tile of sticks.
struct alignas(4) Place {
  std::uint16_t direct;
  std::uint16_t mirror;
};

/// Each sphere is moved into the corner of the grid and its sticks are grouped into tiles. The
/// move multiplies ψ(r) by a phase, which drops out of both Vψ and |ψ|².
struct StickTables {
  /// The most that any sphere has.
  Index plane_waves = 0;
  Index tiles = 0;
  /// (tile ≤ tiles, sphere): the first plane wave.
  std::vector<int> tile_starts;
  /// (plane wave, sphere): stick + (tile_width + 1) z.
  std::vector<Place> places;
  /// (x, y, sphere) over half of each axis: the stick there, or −1.
  std::vector<std::int16_t> sticks;
};

/// No sphere may span more than half of an axis. For real functions the second half of each tile
/// holds the mirror images of the first.
StickTables stick_tables(Int3 grid, const std::vector<Sphere>& spheres, bool real_functions,
                         int tile_width);

}  // namespace swell::linalg::sphere
