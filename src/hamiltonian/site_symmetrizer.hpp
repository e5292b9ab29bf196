#pragma once

#include "crystal/symmetry.hpp"
#include "hamiltonian/projectors.hpp"

namespace swell {

/// Averages the projectors' occupancies over a space group.
class SiteSymmetrizer {
 public:
  SiteSymmetrizer(const Basis& basis, const Projectors& projectors, const Symmetry& group);

  /// (1/N) Σ_R D(R⁻¹) ρ^b D(R⁻¹)ᵀ for atom a, where R takes a to b and D rotates the harmonics.
  SiteMatrices symmetrized(const SiteMatrices& occupancies) const;

 private:
  const Projectors& projectors_;
  /// (lm, lm′, operation)
  Array<double, 3> rotations_;
  /// (atom, operation)
  Array<int, 2> images_;
  /// The inverse of how each operation turns a magnetization.
  Array<Mat3> on_moments_;
};

}  // namespace swell
