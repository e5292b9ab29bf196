// Inversion of batches of general matrices, of float, double or their Complex.
#pragma once

#include "core/complex.hpp"
#include "linalg/checks.hpp"
#include "linalg/status.hpp"

namespace swell::linalg {

/// Replaces each a, (n, n, batch), by its inverse, with partial pivoting. The status is k if the
/// k-th pivot is zero, or not_finite. Returns LAPACK's flop count of getrf and getri for the batch.
/// A GPU also takes `a` or `status` in host memory, and then waits for the results.
template <class T>
double invert(const Executor& exec, BatchView<T> a, VectorView<int> status);

}  // namespace swell::linalg
