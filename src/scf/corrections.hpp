// Conjugate gradients for all bands at once, but independently.
//
// For each orbital x of an S-orthonormal block X, a correction d, S-orthogonal to all of X, lowers
// the Rayleigh quotient of x + d. With λ = ⟨x|H|x⟩ and the residual r = (1 − SXXᴴ) Hx, that is
//   λ + [2 Re⟨r|d⟩ + ⟨d|H − λS|d⟩] / [1 + ⟨d|S|d⟩].
// Measured from λ like this, gains far below the rounding error of λ are still resolved.
#pragma once

#include "hamiltonian/hamiltonian.hpp"

namespace swell {

struct Corrections {
  Orbitals d;
  /// Empty if S = 1.
  Orbitals s_d;
  /// r + (H − λS) d
  Orbitals u;
  /// Applications of H, summed over the batch.
  Index applications = 0;
};

/// `s_x` is SX, and `levels` holds the λ. A band stops once it expects to gain less than its
/// tolerance, or only a small part of what it has gained so far. Writes each band's gain.
Corrections find_corrections(const BatchHamiltonian& H, ConstOrbitalView x, ConstOrbitalView s_x,
                             ConstOrbitalView residuals, MatrixView<const double> levels,
                             MatrixView<const double> tolerances, MatrixView<double> gains);

}  // namespace swell
