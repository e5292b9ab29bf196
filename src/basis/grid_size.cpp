#include "basis/grid_size.hpp"

#include <fmt/format.h>

#include "core/error.hpp"

namespace swell {
namespace {

/// Whether any origin + j·u + k·v, for integers |j| ≤ j_max and k, has ½G² within the cutoff.
bool plane_meets_sphere(Vec3 origin, Vec3 u, int j_max, Vec3 v, double cutoff) {
  for (int j = -j_max; j <= j_max; ++j) {
    const Vec3 on_line = origin + j * u;
    const Vec3 shortest = on_line - std::nearbyint(dot(on_line, v) / dot(v, v)) * v;
    if (0.5 * dot(shortest, shortest) <= cutoff) return true;
  }
  return false;
}

/// |mᵢ| = |G·aᵢ| / 2π ≤ |G| |aᵢ| / 2π. The result is one more, to be safe from rounding.
Int3 miller_bounds(const Lattice& lattice, double cutoff) {
  constexpr double largest_index = 1e4;
  Int3 bounds{};
  for (int axis = 0; axis < 3; ++axis) {
    const double bound = std::sqrt(2 * cutoff) * norm(lattice.vectors[axis]) / (2 * pi);
    if (std::isnan(bound) || bound > largest_index) {
      throw InputError{fmt::format(
          "the cutoff and the cell need an FFT grid with {:.3g} points along axis {}, which no "
          "memory holds. Check the cutoff and the lattice, and their units.",
          2 * bound, axis + 1)};
    }
    bounds[axis] = static_cast<int>(bound) + 1;
  }
  return bounds;
}

bool has_only_factors_2_3_5(int n) {
  for (const int prime : {2, 3, 5}) {
    while (n % prime == 0) n /= prime;
  }
  return n == 1;
}

}  // namespace

Int3 largest_miller_indices(const Lattice& lattice, double cutoff) {
  const Mat3 b = lattice.reciprocal();
  const Int3 bounds = miller_bounds(lattice, cutoff);
  Int3 largest = bounds;
  for (int axis = 0; axis < 3; ++axis) {
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    int& m = largest[axis];
    while (m > 0 && !plane_meets_sphere(m * b[axis], b[u], bounds[u], b[v], cutoff)) --m;
  }
  return largest;
}

Int3 fft_grid(const Lattice& lattice, double cutoff, Int3 divisors) {
  const Int3 largest = largest_miller_indices(lattice, cutoff);
  Int3 grid{};
  for (int axis = 0; axis < 3; ++axis) {
    if (divisors[axis] < 1 || !has_only_factors_2_3_5(divisors[axis])) {
      throw ArgumentError{fmt::format("fft_grid: no grid has the divisor {}", divisors[axis])};
    }
    int& n = grid[axis];
    n = 2 * largest[axis] + 1;
    while (n % divisors[axis] != 0 || !has_only_factors_2_3_5(n)) ++n;
  }
  return grid;
}

}  // namespace swell
