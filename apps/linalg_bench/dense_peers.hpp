// cuBLAS's inverses and cuSOLVER's eigensolvers called directly, with their workspace ready.
#pragma once

#include "bench.hpp"

namespace swell::bench {

/// The time of the faster of getrfBatched + getriBatched and matinvBatched.
double time_cublas_inverse(const Executor& exec, BatchView<Complex<double>> a,
                           const std::function<void()>& prepare);

/// The time of XsyevBatched, or of Xsyevd if that is faster for a single matrix.
template <class T>
double time_cusolver_eigenpairs(const Executor& exec, BatchView<T> a,
                                const std::function<void()>& prepare);

}  // namespace swell::bench
