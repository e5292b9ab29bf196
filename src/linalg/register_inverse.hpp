// What the two inversion kernels share.
#pragma once

#include "linalg/inverse.hpp"
#include "linalg/scalar_math.hpp"

namespace swell::linalg::detail {

/// Of a matrix that meets `pivot` at step k, counted from 0.
template <class T>
SWELL_INLINE int pivot_status(T pivot, int k) {
  if (!is_finite(pivot)) return not_finite;
  return real(pivot) == 0 && imag(pivot) == 0 ? k + 1 : succeeded;
}

inline constexpr Index largest_register_inverse = 64;

/// Only in the GPU's library.
template <class T>
void invert_in_registers(const Executor& exec, BatchView<T> a, VectorView<int> status);

}  // namespace swell::linalg::detail
