// Conjugate gradients for all bands at once, but independently.
//
// For each orbital x of an S-orthonormal block X, a correction d, S-orthogonal to all of X, lowers
// the Rayleigh quotient of x + d. With λ = ⟨x|H|x⟩ and the residual r = (1 − SXXᴴ) Hx, that is
//   λ + [2 Re⟨r|d⟩ + ⟨d|H − λS|d⟩] / [1 + ⟨d|S|d⟩].
// Measured from λ like this, gains far below the rounding error of λ are still resolved.
#pragma once

#include "hamiltonian/hamiltonian.hpp"

namespace swell {

/// How long a band goes on. It also stops once it expects to gain less than its tolerance.
struct Effort {
  int max_iterations = 8;
  /// It stops once it expects to gain less than this part of what it has gained.
  double relative_gain = 0.01;
};

/// The orbitals of a batch, and what is asked of their corrections.
struct CorrectionProblem {
  ConstOrbitalView x;
  ConstOrbitalView s_x;
  ConstOrbitalView residuals;
  /// λ
  MatrixView<const double> levels;
  MatrixView<const double> tolerances;
  Effort effort;
};

template <class Real>
struct Corrections {
  OrbitalsOf<Real> d;
  /// Empty if S = 1.
  OrbitalsOf<Real> s_d;
  /// r + (H − λS) d
  OrbitalsOf<Real> u;
  /// Applications of H, summed over the batch.
  Index applications = 0;
};

/// Also writes each band's gain. Errors of the precision Real are relative to the corrections, not
/// to the orbitals, so they vanish as the orbitals converge.
template <class Real>
Corrections<Real> find_corrections(const BatchHamiltonian& H, const CorrectionProblem& problem,
                                   MatrixView<double> gains);

}  // namespace swell
