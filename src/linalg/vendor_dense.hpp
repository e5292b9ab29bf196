// The dense factorisations of LAPACK (vendor_dense.cpp) and of cuSOLVER and cuBLAS
// (vendor_dense.cu). The arguments are checked already, and none is empty.
#pragma once

#include <algorithm>
#include <tuple>

#include "linalg/cholesky.hpp"

namespace swell::linalg::vendor {

template <class T>
void cholesky(const Executor& exec, BatchView<T> a, VectorView<int> info);

template <class T>
void solve_triangular(const Executor& exec, Side side, Op op, BatchView<const T> lower,
                      BatchView<T> b);

/// Replaces each densely packed a, whose lower triangle is read, by all its eigenvectors.
template <class T>
void diagonalise(const Executor& exec, BatchView<T> a, MatrixView<RealOf<T>> values,
                 VectorView<int> info);

/// Of a routine's s, d, c and z versions, the one for T.
template <class T, class... Routines>
auto routine_for(Routines... routines) {
  constexpr int position = (is_complex<T> ? 2 : 0) + (sizeof(RealOf<T>) == 8 ? 1 : 0);
  return std::get<position>(std::tuple{routines...});
}

/// The vendors want it no less than the number of rows, even for a single column.
template <class Matrices>
int leading_dimension(const Matrices& a) {
  return static_cast<int>(std::max(a.stride(1), a.extent(0)));
}

}  // namespace swell::linalg::vendor

#define SWELL_INSTANTIATE_VENDOR(T)                                                            \
  template void cholesky(const Executor&, BatchView<T>, VectorView<int>);                      \
  template void solve_triangular(const Executor&, Side, Op, BatchView<const T>, BatchView<T>); \
  template void diagonalise(const Executor&, BatchView<T>, MatrixView<RealOf<T>>, VectorView<int>);
