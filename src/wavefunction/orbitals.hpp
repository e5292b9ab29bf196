// Blocks of orbitals and the linear algebra between them.
//
// Coefficients are always stored as complex numbers. The functions here take the type T of the
// small matrices between bands: double for real orbitals, else Complex<double>.
#pragma once

#include "basis/basis.hpp"
#include "core/array.hpp"
#include "core/complex.hpp"
#include "linalg/gemm.hpp"

namespace swell {

/// (plane wave, band, block)
using Orbitals = Array<Complex<double>, 3>;
using OrbitalView = BatchView<Complex<double>>;
using ConstOrbitalView = BatchView<const Complex<double>>;

/// One number per (band, block).
using BandValues = Array<double, 2>;

/// The part of any array, whose last index is the block, that belongs to a batch.
template <class T, int Rank>
View<T, Rank> part_of(View<T, Rank> all_blocks, Batch batch) {
  return all_blocks.slice(Rank - 1, batch.first, batch.size);
}

/// Calls a generic function with a value of the basis's scalar type, so that it can name that type.
template <class Function>
auto with_scalar_type(const Basis& basis, Function function) {
  return basis.waves().is_real() ? function(double{}) : function(Complex<double>{});
}

/// ⟨a_i|b_j⟩
template <class T>
Array<T, 3> overlap(const Basis& basis, ConstOrbitalView a, ConstOrbitalView b) {
  Array<T, 3> result{basis.executor(), {a.extent(1), b.extent(1), a.extent(2)}};
  linalg::gemm<T>(basis.executor(), linalg::Op::adjoint, linalg::Op::none, T{1}, a.as<T>(),
                  b.as<T>(), T{0}, result.view());
  basis.g_ranks().add_up(result.view());
  return result;
}

/// out_j = Σ_i a_i c_ij
template <class T>
void combine(const Basis& basis, ConstOrbitalView a, BatchView<const T> c, OrbitalView out) {
  linalg::gemm<T>(basis.executor(), linalg::Op::none, linalg::Op::none, T{1}, a.as<T>(), c, T{0},
                  out.as<T>());
}

/// out_j += factor Σ_i a_i c_ij
template <class T>
void add_combination(const Basis& basis, double factor, ConstOrbitalView a, BatchView<const T> c,
                     OrbitalView out) {
  linalg::gemm<T>(basis.executor(), linalg::Op::none, linalg::Op::none, T{factor}, a.as<T>(), c,
                  T{1}, out.as<T>());
}

/// z ← z − X (SX)ᴴ z, for S-orthonormal X.
void project_out(const Basis& basis, ConstOrbitalView x, ConstOrbitalView s_x, OrbitalView z);

/// Makes ⟨ψ_i|S|ψ_j⟩ = δ_ij by Cholesky's method. `s_psi` is Sψ, and may be ψ itself.
void orthonormalize(const Basis& basis, OrbitalView psi, ConstOrbitalView s_psi);

/// Multiplies each coefficient by 1 + a little noise, the same on any device and for any batching.
void add_noise(const Basis& basis, Batch batch, OrbitalView psi);

/// Fills the bands from `first` on with smooth random functions, which are as repeatable.
void randomize(const Basis& basis, Batch batch, OrbitalView psi, Index first);

/// Σ weights(band, block) |ψ(r)|² as (G of the dense sphere, spin), before any symmetrisation.
ReciprocalField orbital_density(const Basis& basis, ConstOrbitalView psi,
                                MatrixView<const double> weights);

}  // namespace swell
