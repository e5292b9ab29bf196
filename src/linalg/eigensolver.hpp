// The lowest eigenpairs of batches of Hermitian matrices, of float, double or their Complex.
#pragma once

#include "core/complex.hpp"
#include "linalg/checks.hpp"
#include "linalg/status.hpp"

namespace swell::linalg {

/// a x = λ x. Reads the lower triangles of a, (n, n, batch), and destroys a. The lowest m
/// eigenvalues go to `values`, (m, batch), in ascending order, and their orthonormal vectors to
/// `vectors`, (n, m, batch), which must not overlap a.
template <class T>
void lowest_eigenpairs(const Executor& exec, BatchView<T> a, MatrixView<RealOf<T>> values,
                       BatchView<T> vectors, VectorView<int> status, Route route = Route::fastest);

/// a x = λ s x with xᴴ s x = 1, for positive definite s, whose lower triangles are read and
/// destroyed too. A positive status is that of cholesky(s).
template <class T>
void lowest_eigenpairs(const Executor& exec, BatchView<T> a, BatchView<T> s,
                       MatrixView<RealOf<T>> values, BatchView<T> vectors, VectorView<int> status,
                       Route route = Route::fastest);

}  // namespace swell::linalg
