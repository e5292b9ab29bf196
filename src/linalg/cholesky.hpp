// Cholesky factorisation and triangular solves, for batches of float, double or their Complex.
#pragma once

#include "linalg/gemm.hpp"
#include "linalg/status.hpp"

namespace swell::linalg {

/// Replaces the lower triangle of each Hermitian a, (n, n, batch), by L with a = L Lᴴ. The upper
/// triangle is neither read nor written. The status is k if the leading k × k block is the first
/// that is not positive definite or not finite.
template <class T>
void cholesky(const Executor& exec, BatchView<T> a, VectorView<int> status,
              Route route = Route::fastest);

enum class Side { left, right };

/// b ← op(L)⁻¹ b on the left, or b ← b op(L)⁻¹ on the right. Only the lower triangle is read.
/// A zero on the diagonal of L makes that b non-finite.
template <class T>
void solve_triangular(const Executor& exec, Side side, Op op, BatchView<const Like<T>> lower,
                      BatchView<T> b, Route route = Route::fastest);

}  // namespace swell::linalg
