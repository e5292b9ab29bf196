// OpenBLAS, as the library's CPU code uses it.
#pragma once

#include <cblas.h>

namespace swell::linalg {

/// Call before BLAS or LAPACK. OpenBLAS's own threads would fight with OpenMP's for the cores, so
/// it runs on its caller's thread, and callers share out the work with OpenMP.
inline void use_single_threaded_blas() {
  [[maybe_unused]] static const bool done = (openblas_set_num_threads(1), true);
}

}  // namespace swell::linalg
