#include "hamiltonian/loewdin.hpp"

#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "linalg/eigensolver.hpp"
#include "linalg/scaling.hpp"
#include "pseudo/form_factors.hpp"

namespace swell {
namespace {

using linalg::Op;

/// op(a) op(b), with as many matrices as a has.
template <class T>
Array<T, 3> product(const Executor& exec, Op op_a, BatchView<const T> a, Op op_b,
                    BatchView<const T> b) {
  Array<T, 3> c{
      exec, {a.extent(op_a == Op::none ? 0 : 1), b.extent(op_b == Op::none ? 1 : 0), a.extent(2)}};
  linalg::gemm<T>(exec, op_a, op_b, T{1}, a, b, T{0}, c.view());
  return c;
}

/// The Hermitian part of M, times (r_i − r_j)/(λ_i − λ_j) = −r_i² r_j² / (r_i + r_j).
template <class T>
Array<T, 3> times_divided_differences(const Executor& exec, MatrixView<const double> r,
                                      BatchView<const T> M) {
  Array<T, 3> result{exec, M.extents()};
  const auto out = result.view();
  parallel_for(exec, out.extents(), [=] SWELL_KERNEL(Index i, Index j, Index block) {
    const double sum = r(i, block) + r(j, block);
    const double slope = sum > 0 ? -square(r(i, block) * r(j, block)) / sum : 0;
    out(i, j, block) = (slope / 2) * (M(i, j, block) + conj(M(j, i, block)));
  });
  return result;
}

}  // namespace

AtomicFunctions atomic_orbitals(const Basis& basis, const Ions& ions) {
  return {basis, ions, shapes_of(basis, ions, &Pseudopotential::orbitals, orbital_tables)};
}

template <class T>
InverseRoot<T>::InverseRoot(Array<T, 3> O) : U_{O.executor(), O.extents()} {
  const Executor& exec = O.executor();
  Array<double, 2> values{exec, {O.extent(0), O.extent(2)}};
  Array<int> status{exec, {O.extent(2)}};
  linalg::lowest_eigenpairs<T>(exec, O.view(), values.view(), U_.view(), status.view());
  for (const int failed : to_host(status)) {
    if (failed != 0) throw NumericalError{"the atomic orbitals could not be made orthonormal"};
  }
  std::vector<double> factors = to_host(values);
  for (double& factor : factors) factor = factor > 1e-10 ? 1 / std::sqrt(factor) : 0;
  r_ = to_device<2>(exec, factors, values.extents());
}

template <class T>
Array<T, 3> InverseRoot<T>::times(BatchView<const T> b) const {
  const Executor& exec = U_.executor();
  Array<T, 3> rotated = product<T>(exec, Op::adjoint, U_.view(), Op::none, b);
  linalg::scale_rows(exec, rotated.view(), r_.view());
  return product<T>(exec, Op::none, U_.view(), Op::none, rotated.view());
}

/// In the eigenvectors of O, a function of O changes by dO_ij times its divided differences.
/// Daleckii and Krein, Amer. Math. Soc. Transl. 47, 1 (1965).
template <class T>
Array<T, 3> InverseRoot<T>::gradient(BatchView<const T> a, BatchView<const T> b) const {
  const Executor& exec = U_.executor();
  const auto U = U_.view();
  const auto rotated_a = product<T>(exec, Op::adjoint, U, Op::none, a);
  const auto rotated_b = product<T>(exec, Op::adjoint, U, Op::none, b);
  auto M = product<T>(exec, Op::none, rotated_b.view(), Op::adjoint, rotated_a.view());
  M = times_divided_differences<T>(exec, r_.view(), M.view());
  M = product<T>(exec, Op::none, U, Op::none, M.view());
  return product<T>(exec, Op::none, M.view(), Op::adjoint, U);
}

template class InverseRoot<double>;
template class InverseRoot<Complex<double>>;

}  // namespace swell
