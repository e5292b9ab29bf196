#include "linalg/sphere/layout.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/error.hpp"

namespace swell::linalg::sphere {
namespace {

template <int... Values>
std::vector<int> listed(std::integer_sequence<int, Values...> /*values*/) {
  return {Values...};
}

/// The most even split, which gives both passes a similar number of butterflies.
template <class Lines>
std::optional<Radices> best_radices(int length) {
  const auto imbalance = [](Radices r) { return std::abs(4 * r.outer - 2 * r.inner - 1); };
  std::optional<Radices> best;
  for (const int outer : listed(typename Lines::Outer{})) {
    for (const int inner : listed(typename Lines::Inner{})) {
      if (2 * outer * inner != length) continue;
      if (!best || imbalance({outer, inner}) < imbalance(*best)) best = {outer, inner};
    }
  }
  return best;
}

/// Where the stick that starts at plane wave g ends.
int end_of_stick(const Sphere& sphere, int g, Int3 order) {
  Int3 across{1, 1, 1};
  across[order.z] = 0;
  const auto is_on_stick = [&, start = sphere[g]](Int3 m) {
    return ((m.x - start.x) * across.x | (m.y - start.y) * across.y | (m.z - start.z) * across.z) ==
           0;
  };
  return static_cast<int>(std::find_if_not(sphere.begin() + g, sphere.end(), is_on_stick) -
                          sphere.begin());
}

Index count_sticks(const Sphere& sphere, Int3 order) {
  Index count = 0;
  for (int g = 0; g < std::ssize(sphere); g = end_of_stick(sphere, g, order)) ++count;
  return count;
}

/// Fills in the part of the tables that belongs to sphere number `index`.
void enter_sphere(const Sphere& sphere, Index index, Int3 grid, bool real_functions, int tile_width,
                  StickTables& tables) {
  const Int3 order = axis_order(grid);
  const Int3 lengths = permuted(grid, order);
  const Int3 corner = permuted(bounds_of(sphere, grid, real_functions).lowest, order);
  const int listed_per_tile = real_functions ? tile_width / 2 : tile_width;
  int* tile_starts = tables.tile_starts.data() + index * (tables.tiles + 1);
  Place* places = tables.places.data() + index * tables.plane_waves;
  std::int16_t* sticks = tables.sticks.data() + index * (lengths.x / 2) * (lengths.y / 2);

  int tile = -1;
  // Returns the place of the stick's point at z = 0.
  const auto enter_stick = [&](Int3 miller, int stick) {
    const Int3 at = miller - corner;
    sticks[at.x + lengths.x / 2 * at.y] = static_cast<std::int16_t>(tile * tile_width + stick);
    return stick - (tile_width + 1) * corner.z;
  };
  const int size = static_cast<int>(sphere.size());
  for (int g = 0, stick = 0; g < size; stick = (stick + 1) % listed_per_tile) {
    if (stick == 0) tile_starts[++tile] = g;
    const Int3 first = permuted(sphere[g], order);
    const bool is_own_mirror = first.x == 0 && first.y == 0;
    const int direct = enter_stick(first, stick);
    const int mirror =
        real_functions ? enter_stick(-first, stick + (is_own_mirror ? 0 : tile_width / 2)) : 0;
    for (const int end = end_of_stick(sphere, g, order); g < end; ++g) {
      const int height = (tile_width + 1) * sphere[g][order.z];
      places[g].direct = static_cast<std::uint16_t>(direct + height);
      if (real_functions) places[g].mirror = static_cast<std::uint16_t>(mirror - height);
    }
  }
  std::fill(tile_starts + tile + 1, tile_starts + tables.tiles + 1, size);
}

}  // namespace

Int3 axis_order(Int3 grid) {
  std::array<int, 3> axes{0, 1, 2};
  std::sort(axes.begin(), axes.end(), [&](int a, int b) {
    return std::pair{grid[a], a} < std::pair{grid[b], b};
  });
  return {axes[0], axes[1], axes[2]};
}

Bounds bounds_of(const Sphere& sphere, Int3 grid, bool mirrored) {
  Int3 lowest = sphere.empty() ? Int3{} : sphere[0];
  Int3 highest = lowest;
  for (const Int3 m : sphere) {
    lowest = {std::min(lowest.x, m.x), std::min(lowest.y, m.y), std::min(lowest.z, m.z)};
    highest = {std::max(highest.x, m.x), std::max(highest.y, m.y), std::max(highest.z, m.z)};
  }
  Bounds bounds{};
  for (int axis = 0; axis < 3; ++axis) {
    const Index last =
        mirrored ? std::max(Index{highest[axis]}, -Index{lowest[axis]}) : highest[axis];
    const Index first = mirrored ? -last : lowest[axis];
    if (last - first >= grid[axis]) {
      throw ArgumentError{"a sphere spans " + std::to_string(last - first + 1) +
                          " points of a grid axis that has " + std::to_string(grid[axis])};
    }
    bounds.lowest[axis] = static_cast<int>(first);
    bounds.span[axis] = static_cast<int>(last - first + 1);
  }
  return bounds;
}

std::optional<Radices> radices_of(int length) {
  return length <= ShortLines::longest ? best_radices<ShortLines>(length)
                                       : best_radices<LongLines>(length);
}

int point_at(Radices radices, int position) {
  const int segment = position / radices.inner;
  const int parity = segment / radices.outer;
  return parity + 2 * (segment % radices.outer + radices.outer * (position % radices.inner));
}

StickTables stick_tables(Int3 grid, const std::vector<Sphere>& spheres, bool real_functions,
                         int tile_width) {
  const Int3 order = axis_order(grid);
  const auto count = static_cast<Index>(spheres.size());
  StickTables tables;
  for (const Sphere& sphere : spheres) {
    const Index sticks = count_sticks(sphere, order) * (real_functions ? 2 : 1);
    tables.tiles = std::max(tables.tiles, ceil_div(sticks, tile_width));
    tables.plane_waves = std::max(tables.plane_waves, static_cast<Index>(sphere.size()));
  }
  tables.tile_starts.resize(count * (tables.tiles + 1));
  tables.places.resize(count * tables.plane_waves);
  tables.sticks.resize(count * (grid[order.x] / 2) * (grid[order.y] / 2), -1);
#pragma omp parallel for if (count > 1)
  for (Index index = 0; index < count; ++index) {
    enter_sphere(spheres[index], index, grid, real_functions, tile_width, tables);
  }
  return tables;
}

}  // namespace swell::linalg::sphere
