// The vendors' BLAS called directly, as peers. Level-1 peers act on the real and imaginary parts.
#pragma once

#include <functional>

#include "bench.hpp"
#include "linalg/gemm.hpp"

namespace swell::bench {

/// Calls of the level-1 routines on two vectors.
struct LevelOne {
  const char* library;
  std::function<void()> scal, axpy, dot, nrm2;
};

#ifdef SWELL_HAS_CUDA
template <class Real>
LevelOne cublas_level_one(const Executor& exec, VectorView<const Real> x, VectorView<Real> y);

/// c ← op(a) b
template <class T>
void cublas_gemm(const Executor& exec, linalg::Op op, BatchView<const T> a, BatchView<const T> b,
                 BatchView<T> c, linalg::Arithmetic arithmetic);
#endif

}  // namespace swell::bench
