// Which bands the electrons fill.
#pragma once

#include <vector>

#include "scf/calculation.hpp"

namespace swell {

/// The occupation and the −TS / width of a state at x = (E_F − ε) / width.
struct SmearedStep {
  double occupation;
  double entropy;
};
SmearedStep smeared_step(Smearing smearing, double x);

/// Tables are [spin][k][band].
struct Occupations {
  /// 1 for a full band.
  std::vector<double> fillings;
  /// Electrons in the band: its filling, its k-point's weight and, without spin, a factor 2.
  std::vector<double> weights;
  /// With smearing or tetrahedra: one, or one per spin if the magnetization is fixed.
  std::vector<double> fermi_levels;
  /// −TS
  double entropy_term = 0;
};

/// Bands beyond electrons.n_bands, which the table may have as a buffer, stay empty.
Occupations occupy(const std::vector<double>& eigenvalues, const Discretization& discretization,
                   const Electrons& electrons);

/// Each band's share in the density of states at the Fermi level; empty if that vanishes.
std::vector<double> fermi_surface_weights(const std::vector<double>& eigenvalues,
                                          const Occupations& occupations,
                                          const Discretization& discretization,
                                          const Electrons& electrons);

}  // namespace swell
