// The choices that turn the Kohn-Sham equations into finite ones.
#pragma once

#include <vector>

#include "crystal/kpoints.hpp"

namespace swell {

struct Discretization {
  /// Orbitals hold the plane waves with ½|k+G|² up to this.
  double wave_cutoff = 0;
  /// Densities and potentials hold those with ½G² up to this.
  double density_cutoff = 0;
  /// The grid on which exchange and correlation are summed; it is part of the answer.
  Int3 grid{};
  /// pw.x's grid for products of orbitals. Any other that avoids aliasing gives the same answer.
  Int3 smooth_grid{};
  std::vector<KPoint> kpoints;
  /// The only k-point is Γ, and the orbitals are real.
  bool real_orbitals = false;
  /// 2 with collinear spin.
  int n_spins = 1;
};

}  // namespace swell
