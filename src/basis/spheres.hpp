// Which plane waves lie within a cutoff.
#pragma once

#include <vector>

#include "crystal/crystal.hpp"

namespace swell {

/// The Miller indices of the G with ½|k+G|² ≤ cutoff. k is in reciprocal lattice units.
std::vector<Int3> wave_sphere(const Lattice& lattice, Vec3 k, double cutoff);

/// The G-vectors of real fields. As f(−G) = f(G)*, only those with m₁ ≥ 0 are kept.
struct NestedSpheres {
  /// G = 0 comes first, and each sphere is a leading part of the list.
  std::vector<Int3> miller;
  std::vector<Index> sizes;
};

/// For ascending cutoffs of ½G².
NestedSpheres field_spheres(const Lattice& lattice, const std::vector<double>& cutoffs);

}  // namespace swell
