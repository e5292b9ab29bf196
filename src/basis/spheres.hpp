// Which plane waves lie within a cutoff.
#pragma once

#include <cmath>
#include <vector>

#include "core/array.hpp"
#include "crystal/crystal.hpp"

namespace swell {

/// Roughly how many G have ½G² ≤ cutoff.
inline double sphere_size(const Lattice& lattice, double cutoff) {
  return lattice.volume() * std::pow(2 * cutoff, 1.5) / (6 * pi * pi);
}

/// The Miller indices of the G with ½|k+G|² ≤ cutoff. k is in reciprocal lattice units. They are
/// sorted by `axes`, the least significant first, and `half` keeps those from G = 0 on.
std::vector<Int3> wave_sphere(const Lattice& lattice, Vec3 k, double cutoff, Int3 axes, bool half);

/// The G-vectors of real fields. As f(−G) = f(G)*, only those with m₁ ≥ 0 are kept.
struct NestedSpheres {
  /// Consecutive G-vectors along b₁, and their place in the list.
  struct Run {
    Int3 first;
    int length;
    Index position;
  };

  /// G = 0 comes first, and each sphere is a leading part of the list.
  Array<Int3> miller;
  Array<Vec3> cartesian;
  std::vector<Index> sizes;
  /// The largest |G|.
  double reach = 0;
  std::vector<Run> runs;

  std::vector<Int3> miller_on_host() const;
};

/// For ascending cutoffs of ½G² in the `reference` lattice, from which `lattice` may be strained.
NestedSpheres field_spheres(const Executor& exec, const Lattice& lattice, const Lattice& reference,
                            const std::vector<double>& cutoffs);

}  // namespace swell
