#include "linalg/vendor_dense.hpp"

#include "core/array.hpp"
#include "linalg/openblas.hpp"
#include "linalg/scalar_math.hpp"

// NOLINTBEGIN(readability-identifier-naming): LAPACKE asks for these names.
#define lapack_complex_float swell::Complex<float>
#define lapack_complex_double swell::Complex<double>
// NOLINTEND(readability-identifier-naming)
#include <lapacke.h>

namespace swell::linalg::vendor {

template <class T>
void cholesky(const Executor& /*exec*/, BatchView<T> a, VectorView<int> info) {
  use_single_threaded_blas();
  const auto potrf = routine_for<T>(LAPACKE_spotrf_work, LAPACKE_dpotrf_work, LAPACKE_cpotrf_work,
                                    LAPACKE_zpotrf_work);
#pragma omp parallel for if (info.size() > 1)
  for (Index b = 0; b < info.size(); ++b) {
    info[b] = potrf(LAPACK_COL_MAJOR, 'L', a.extent(0), a[b].data(), leading_dimension(a));
  }
}

/// The right-hand sides are independent, so threads share them out in blocks.
template <class T>
void solve_triangular(const Executor& /*exec*/, Side side, Op op, BatchView<const T> lower,
                      BatchView<T> b) {
  use_single_threaded_blas();
  const auto trsm = routine_for<T>(cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm);
  const auto blas_side = side == Side::left ? CblasLeft : CblasRight;
  const auto transposed = op == Op::adjoint ? CblasConjTrans : CblasTrans;
  const T one{1};
  const int axis = side == Side::left ? 1 : 0;
  const Index vectors = b.extent(axis);
  const Index parts = std::min(ceil_div(cpu_threads(), b.extent(2)), ceil_div(vectors, 32));
  const Index tasks = parts * b.extent(2);
#pragma omp parallel for if (tasks > 1)
  for (Index task = 0; task < tasks; ++task) {
    const Index first = vectors * (task % parts) / parts;
    const Index last = vectors * (task % parts + 1) / parts;
    const MatrixView<T> block = b[task / parts].slice(axis, first, last - first);
    const auto call = [&](auto alpha) {
      trsm(CblasColMajor, blas_side, CblasLower, op == Op::none ? CblasNoTrans : transposed,
           CblasNonUnit, block.extent(0), block.extent(1), alpha, lower[task / parts].data(),
           leading_dimension(lower), block.data(), leading_dimension(b));
    };
    if constexpr (is_complex<T>) {
      call(&one);
    } else {
      call(one);
    }
  }
}

template <class T>
void diagonalise(const Executor& /*exec*/, BatchView<T> a, MatrixView<RealOf<T>> values,
                 VectorView<int> info) {
  use_single_threaded_blas();
  const auto heevd = routine_for<T>(LAPACKE_ssyevd, LAPACKE_dsyevd, LAPACKE_cheevd, LAPACKE_zheevd);
  const Index n = a.extent(0);
#pragma omp parallel for if (info.size() > 1)
  for (Index b = 0; b < info.size(); ++b) {
    info[b] = heevd(LAPACK_COL_MAJOR, 'V', 'L', n, a[b].data(), n, values[b].data());
  }
}

SWELL_FOR_EACH_DENSE_SCALAR(SWELL_INSTANTIATE_VENDOR)

}  // namespace swell::linalg::vendor
