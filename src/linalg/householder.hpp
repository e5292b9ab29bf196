// Householder's reduction of Hermitian matrices to real tridiagonal form, A = Q T Qᴴ.
#pragma once

#include "core/array.hpp"
#include "core/complex.hpp"
#include "linalg/tridiagonal.hpp"

namespace swell::linalg::detail {

/// Q = H_0 H_1 ⋯ H_{n−2} with H_k = 1 − τ_k v_k v_kᴴ.
template <class T>
struct Reduction {
  /// (n, batch) each; the last row of off_diagonal is unused.
  Array<RealOf<T>, 2> diagonal;
  Array<RealOf<T>, 2> off_diagonal;

  /// Column k holds τ_k on the diagonal and v_k below it.
  BatchView<const T> reflectors;

  Tridiagonal<RealOf<T>> tridiagonal() const {
    return {diagonal.view(), off_diagonal.view().slice(0, 0, diagonal.extent(0) - 1)};
  }
};

/// Whether a team's scratch memory holds the vectors that the two functions below need.
template <class T>
bool can_reduce(const Executor& exec, Index n);

/// Overwrites the lower triangles of a, n ≥ 1, with the reflectors. A matrix that is not finite
/// gives a tridiagonal matrix that is not.
template <class T>
Reduction<T> reduce_to_tridiagonal(const Executor& exec, BatchView<T> a);

/// x ← Q z
template <class T>
void transform_back(const Executor& exec, const Reduction<T>& reduction,
                    BatchView<const RealOf<T>> z, BatchView<T> x);

}  // namespace swell::linalg::detail
