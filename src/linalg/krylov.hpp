// Iterative solvers for A x = b, with A given by its action on a vector.
//
// T is float, double or their Complex; inner products are summed in double precision. x holds the
// starting guess. To precondition, solve (A M) u = b and take x = M u. A non-finite value throws
// NumericalError; running out of iterations does not throw.
#pragma once

#include <functional>

#include "core/complex.hpp"
#include "linalg/checks.hpp"

namespace swell::linalg {

/// apply(in, out) sets out ← A in. Both are on the executor's device.
template <class T>
using LinearOperator = std::function<void(VectorView<const T>, VectorView<T>)>;

struct KrylovOptions {
  /// On |b − A x| / |b|.
  double tolerance = 1e-6;
  int max_iterations = 1000;
  /// The most basis vectors that GMRES builds before it starts afresh.
  int restart = 30;
};

struct KrylovResult {
  bool converged = false;
  int iterations = 0;
  /// |b − A x| / |b|, computed from the returned x.
  double residual = 0;
};

/// Conjugate gradients, for a Hermitian positive definite A; throws NumericalError on meeting a
/// direction that shows otherwise.
template <class T>
KrylovResult cg(const Executor& exec, const Like<LinearOperator<T>>& apply,
                VectorView<const Like<T>> b, VectorView<T> x, const KrylovOptions& options = {});

/// BiCGStab, for general A. An iteration applies A twice. It stalls where ⟨r|A r⟩ vanishes, as for
/// a real skew-symmetric A.
template <class T>
KrylovResult bicgstab(const Executor& exec, const Like<LinearOperator<T>>& apply,
                      VectorView<const Like<T>> b, VectorView<T> x,
                      const KrylovOptions& options = {});

/// Restarted GMRES, for any A.
template <class T>
KrylovResult gmres(const Executor& exec, const Like<LinearOperator<T>>& apply,
                   VectorView<const Like<T>> b, VectorView<T> x, const KrylovOptions& options = {});

}  // namespace swell::linalg
