#include "scf/eigensolver.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/parallel.hpp"
#include "core/timer.hpp"
#include "linalg/eigensolver.hpp"
#include "linalg/vector_ops.hpp"

namespace swell {
namespace {

/// Solves h c = ε s c for the lowest pairs, and sets ψ = trial·c. One rank solves for its pool: a
/// rounding error can turn degenerate vectors, whose parts on different ranks would then not fit.
template <class T>
void rotate(const Basis& basis, BatchView<T> h, BatchView<T> s, ConstOrbitalView trial,
            OrbitalView psi, MatrixView<double> eigenvalues) {
  const Executor& exec = basis.executor();
  const Communicator& pool = basis.ranks().pool();
  Array<T, 3> c{exec, {h.extent(0), psi.extent(1), h.extent(2)}};
  Array<int> status{exec, {h.extent(2)}};
  {
    const Timer timer{exec, "dense eigenproblems"};
    if (pool.is_root())
      linalg::lowest_eigenpairs<T>(exec, h, s, eigenvalues, c.view(), status.view());
    pool.broadcast(status.view());
    pool.broadcast(eigenvalues);
    pool.broadcast(c.view());
  }
  for (const int failed : to_host(status)) {
    if (failed != 0) throw NumericalError{"the eigensolver broke down"};
  }
  combine<T>(basis, trial, c.view(), psi);
}

template <class T>
BandValues diagonal(const Executor& exec, BatchView<const T> matrices) {
  BandValues result{exec, {matrices.extent(0), matrices.extent(2)}};
  const auto values = result.view();
  parallel_for(exec, values.extents(), [=] SWELL_KERNEL(Index n, Index block) {
    values(n, block) = real(matrices(n, n, block));
  });
  return result;
}

/// As XᴴHD = RᴴD, the corrected bands Y = X + D with the overlap s = YᴴSY have
///   YᴴHY = L + the Hermitian part of [A + (s − 1) diag λ],
/// where L = XᴴHX and A = Dᴴ(R + U). A is of second order, so it may have the lower precision.
/// This adds the rest to L.
template <class T, class Low>
void complete_hamiltonian(const Executor& exec, BatchView<const Low> A, BatchView<const T> s,
                          MatrixView<const double> levels, BatchView<T> L) {
  parallel_for(exec, L.extents(), [=] SWELL_KERNEL(Index i, Index j, Index block) {
    const double mean_level = (levels(i, block) + levels(j, block)) / 2;
    L(i, j, block) += 0.5 * static_cast<T>(A(i, j, block) + conj(A(j, i, block))) +
                      mean_level * (s(i, j, block) - (i == j ? 1.0 : 0.0));
  });
}

template <class Real>
void add(const Executor& exec, ConstOrbitalView x, ConstOrbitalViewOf<Real> d, OrbitalView y) {
  parallel_for(exec, y.extents(), [=] SWELL_KERNEL(Index g, Index n, Index block) {
    y(g, n, block) = x(g, n, block) + Complex<double>{d(g, n, block)};
  });
}

/// One pass for a batch, with corrections in the precision Real. Returns the applications of H.
template <class T, class Real>
Index improve_batch(const BatchHamiltonian& H, OrbitalView x, MatrixView<double> eigenvalues,
                    MatrixView<const double> tolerances, Effort effort, MatrixView<double> gains) {
  using Low = std::conditional_t<is_complex<T>, Complex<Real>, Real>;
  const Basis& basis = H.basis();
  const Executor& exec = basis.executor();
  Orbitals r{exec, x.extents()};
  Orbitals overlap_times_x{exec, H.has_overlap() ? x.extents() : Extents<3>{}};
  const OrbitalView s_x = H.has_overlap() ? overlap_times_x.view() : x;
  H.apply(x, r.view(), s_x);
  // Without S this was their last use in double precision. The corrections can have their memory,
  // which on the CPU is still in cache.
  if (std::is_same_v<Real, float> && !H.has_overlap()) H.drop_projectors();
  auto L = overlap<T>(basis, x, r.view());
  add_combination<T>(basis, -1, s_x, L.view(), r.view());
  const BandValues levels = diagonal<T>(exec, L.view());

  auto found =
      find_corrections<Real>(H, {x, s_x, r.view(), levels.view(), tolerances, effort}, gains);

  const Timer timer{exec, "Rayleigh-Ritz"};
  linalg::axpy(exec, 1.0, r.view(), found.u.view());
  const auto A = overlap<Low>(basis, found.d.view(), found.u.view());
  Orbitals y = std::move(r);
  add<Real>(exec, x, found.d.view(), y.view());
  auto s = H.overlap_matrix<T>(y.view());
  complete_hamiltonian<T, Low>(exec, A.view(), s.view(), levels.view(), L.view());
  rotate<T>(basis, L.view(), s.view(), y.view(), x, eigenvalues);
  return found.applications + levels.size();
}

}  // namespace

EigensolverPass improve_bands(const Hamiltonian& H, Bands& bands,
                              const std::vector<double>& tolerances, Effort effort) {
  const Basis& basis = H.basis();
  const Timer timer{basis.executor(), "eigensolver"};
  const std::vector<double> own = basis.of_this_pool(tolerances);
  const auto device_tolerances = to_device<2>(basis.executor(), own, bands.eigenvalues.extents());
  auto gains = BandValues::zeros(basis.executor(), bands.eigenvalues.extents());
  std::atomic<Index> applications = 0;
  basis.for_each_batch_concurrently([&](Batch batch) {
    const Index n_bands = gains.extent(0);
    const auto first = own.begin() + batch.first * n_bands;
    if (std::isinf(*std::min_element(first, first + batch.count * n_bands))) return;
    applications += with_scalar_type(basis, [&]<class T>(T) {
      const auto improve = basis.batching().precision == Precision::mixed
                               ? improve_batch<T, float>
                               : improve_batch<T, double>;
      return improve(
          {H, batch}, part_of(bands.psi.view(), batch), part_of(bands.eigenvalues.view(), batch),
          part_of(device_tolerances.view(), batch), effort, part_of(gains.view(), batch));
    });
  });
  std::vector per_band{static_cast<double>(applications) / static_cast<double>(tolerances.size())};
  basis.ranks().add_up_pools(host_view(per_band));
  return {band_table(basis, gains), per_band[0]};
}

void solve_in_span(const BatchHamiltonian& H, ConstOrbitalView trial, OrbitalView psi,
                   MatrixView<double> eigenvalues) {
  const Basis& basis = H.basis();
  Orbitals h_trial{basis.executor(), trial.extents()};
  Orbitals s_trial{basis.executor(), H.has_overlap() ? trial.extents() : Extents<3>{}};
  H.apply(trial, h_trial.view(), s_trial.view());
  with_scalar_type(basis, [&]<class T>(T) {
    auto h = overlap<T>(basis, trial, h_trial.view());
    auto s = overlap<T>(basis, trial, H.has_overlap() ? s_trial.view() : trial);
    rotate<T>(basis, h.view(), s.view(), trial, psi, eigenvalues);
  });

  // An ill-conditioned span leaves the result short of orthonormal.
  const OrbitalView s_psi = H.has_overlap() ? s_trial.view().slice(1, 0, psi.extent(1)) : psi;
  H.apply_overlap(psi, s_psi);
  orthonormalize(basis, psi, s_psi);
}

}  // namespace swell
