// Two-component orbitals on the grid.
//
// The transforms apply real scalar fields. So V + B·σ is written as Σ_k f_k |χ_k⟩⟨χ_k|, with the
// four spin states χ_k that point to the corners n_k of a regular tetrahedron:
//   f_k = (V + 3 n_k·B) / 2.
// Likewise the densities d_k = |⟨χ_k|ψ⟩|² give ρ = Σ d_k / 2 and m = (3/2) Σ n_k d_k.
#pragma once

#include "wavefunction/orbitals.hpp"

namespace swell {

/// Turns (V, B_x, B_y, B_z) into the four f_k.
void to_tetrahedral_fields(RealField& potential);

/// Adds (V + B·σ) ψ to `out`, given the f_k.
template <class Real>
void apply_magnetic_potential(const Basis& basis, Batch batch,
                              const typename linalg::SphereFft<Real>::Multiplier& fields,
                              ConstOrbitalViewOf<Real> psi, OrbitalViewOf<Real> out);

/// Fills `density`, which starts as zero on the smooth grid, with Σ weights ψᴴψ and, if it has four
/// components, with Σ weights ψᴴσψ.
void spinor_density(const Basis& basis, ConstOrbitalView psi, MatrixView<const double> weights,
                    MatrixView<double> density);

/// Fills twice as many spinors as there are functions: first all with spin up, then with spin down.
void with_both_spins(const Executor& exec, ConstOrbitalView functions, OrbitalView spinors);

}  // namespace swell
