// The projections of spinors, p(projector, component of a band, block), on a chunk of projectors
// that starts at `first`.
//
// With spin-orbit coupling each projector acts on one j alone. So F, which projects on that j, is
// applied to the projections, and all else proceeds with real matrices as without it.
// Dal Corso and Mosca Conte, Phys. Rev. B 71, 115106 (2005).
#pragma once

#include "hamiltonian/projectors.hpp"

namespace swell {

/// i⟨Y_a|L|Y_b⟩ = ∫ Y_a (r × ∇) Y_b, as (a, b).
Array<Vec3, 2> angular_momentum_matrices(const Executor& exec);

/// F M F p. With four matrices, M = M₀ + M·σ.
template <class Real>
Array<Complex<Real>, 3> couple_spinors(const Executor& exec, const Projectors& projectors,
                                       MatrixView<const double> matrices, Index first,
                                       BatchView<const Complex<Real>> projections);

/// Sets of_block(element, c, block) = Σ_n weight_n Re[(Fp)ᴴ_in σ_c (Fp)_jn], with σ₀ = 1.
void sum_over_spinors(const Executor& exec, const Projectors& projectors, Index first,
                      BatchView<const Complex<double>> projections,
                      MatrixView<const double> weights, BatchView<double> of_block);

}  // namespace swell
