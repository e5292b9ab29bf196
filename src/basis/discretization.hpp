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
  /// Orbitals have an up and a down component. n_spins is then 1.
  bool spinors = false;
  /// The spinors carry a magnetization, which may point anywhere.
  bool noncollinear_moments = false;

  /// Pairs of k-point and spin.
  Index n_blocks() const { return std::ssize(kpoints) * n_spins; }
  /// Of an orbital.
  int n_components() const { return spinors ? 2 : 1; }
  /// Of a density: ρ alone, with m, or with m_x, m_y and m_z.
  int n_fields() const { return noncollinear_moments ? 4 : n_spins; }
  /// The electrons in a full band.
  double band_capacity() const { return n_spins == 2 || spinors ? 1 : 2; }
};

}  // namespace swell
