// Blocks of orbitals and the linear algebra between them.
//
// Coefficients are always stored as complex numbers. The functions here take the type T of the
// small matrices between bands, which is real for real orbitals and has the orbitals' precision.
#pragma once

#include "basis/basis.hpp"
#include "core/array.hpp"
#include "core/complex.hpp"
#include "linalg/gemm.hpp"
#include "linalg/vector_ops.hpp"

namespace swell {

/// (plane wave, band, block)
template <class Real>
using OrbitalsOf = Array<Complex<Real>, 3>;
template <class Real>
using OrbitalViewOf = BatchView<Complex<Real>>;
template <class Real>
using ConstOrbitalViewOf = BatchView<const Complex<Real>>;

using Orbitals = OrbitalsOf<double>;
using OrbitalView = OrbitalViewOf<double>;
using ConstOrbitalView = ConstOrbitalViewOf<double>;

/// One number per (band, block).
using BandValues = Array<double, 2>;

/// The values of all pools, on the host, as [spin][k][band].
inline std::vector<double> band_table(const Basis& basis, const BandValues& values) {
  return basis.of_all_pools(to_host(values));
}

/// This pool's part of such a table, on the device.
inline BandValues band_values(const Basis& basis, const std::vector<double>& table) {
  const std::vector<double> own = basis.of_this_pool(table);
  const Index n_blocks = basis.waves().n_blocks();
  return to_device<2>(basis.executor(), own, {std::ssize(own) / n_blocks, n_blocks});
}

/// The part of any array, whose last index is the block, that belongs to a batch.
template <class T, int Rank>
View<T, Rank> part_of(View<T, Rank> all_blocks, Batch batch) {
  return all_blocks.slice(Rank - 1, batch.first, batch.count);
}

/// n spinors as 2n functions of one component, up and down in turn. Other orbitals stay as they
/// are.
template <class T>
BatchView<T> components(const Basis& basis, BatchView<T> psi) {
  const Index n = basis.waves().n_components();
  return {psi.data(),
          {psi.extent(0) / n, psi.extent(1) * n, psi.extent(2)},
          {1, psi.stride(1) / n, psi.stride(2)},
          psi.memory()};
}

/// Calls a generic function with a value of the basis's scalar type, so that it can name that type.
template <class Real = double, class Function>
auto with_scalar_type(const Basis& basis, Function function) {
  return basis.waves().is_real() ? function(Real{}) : function(Complex<Real>{});
}

/// ⟨a_i|b_j⟩. Single precision serves corrections only, for which TF32 is enough.
template <class T>
Array<T, 3> overlap(const Basis& basis, ConstOrbitalViewOf<RealOf<T>> a,
                    ConstOrbitalViewOf<RealOf<T>> b) {
  Array<T, 3> result{basis.executor(), {a.extent(1), b.extent(1), a.extent(2)}};
  linalg::gemm<T>(basis.executor(), linalg::Op::adjoint, linalg::Op::none, T{1}, a.template as<T>(),
                  b.template as<T>(), T{0}, result.view(), linalg::Arithmetic::tf32);
  basis.ranks().pool().add_up(result.view());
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
void add_combination(const Basis& basis, RealOf<T> factor, ConstOrbitalViewOf<RealOf<T>> a,
                     BatchView<const T> c, OrbitalViewOf<RealOf<T>> out) {
  linalg::gemm<T>(basis.executor(), linalg::Op::none, linalg::Op::none, T{factor},
                  a.template as<T>(), c, T{1}, out.template as<T>(), linalg::Arithmetic::tf32);
}

/// A block in the precision Real: itself, or a copy that this holds.
template <class Real>
class InPrecision {
 public:
  InPrecision() = default;
  InPrecision(const Executor& exec, ConstOrbitalView original) {
    if constexpr (std::is_same_v<Real, double>) {
      view_ = original;
    } else {
      copy_ = {exec, original.extents()};
      linalg::convert(exec, original, copy_.view());
      view_ = copy_.view();
    }
  }

  ConstOrbitalViewOf<Real> view() const { return view_; }

 private:
  OrbitalsOf<Real> copy_;
  ConstOrbitalViewOf<Real> view_;
};

/// Makes ⟨ψ_i|S|ψ_j⟩ = δ_ij by Cholesky's method. `s_psi` is Sψ, and may be ψ itself.
void orthonormalize(const Basis& basis, OrbitalView psi, ConstOrbitalView s_psi);

/// Multiplies each coefficient by 1 + a little noise, the same for any device, batching and ranks.
void add_noise(const Basis& basis, Batch batch, OrbitalView orbitals);

/// Fills the bands from `first_band` on with smooth random functions, which are as repeatable.
void randomize(const Basis& basis, Batch batch, OrbitalView orbitals, Index first_band);

/// This rank's share of Σ weights(band, block) |ψ(r)|², as (G of the dense sphere, spin) and before
/// any symmetrisation. Magnetic spinors give (ρ, m_x, m_y, m_z).
ReciprocalField orbital_density(const Basis& basis, ConstOrbitalView psi,
                                MatrixView<const double> weights);

}  // namespace swell
