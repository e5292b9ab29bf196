// What gemm hands to each device.
#pragma once

#include <algorithm>

#include "linalg/gemm.hpp"

namespace swell::linalg::detail {

/// c ← α op(a) op(b) + β c, with shapes that match, equal batches and a c that is not empty.
template <class T>
struct Product {
  Op op_a, op_b;
  T alpha, beta;
  BatchView<const T> a, b;
  BatchView<T> c;
  Arithmetic arithmetic;

  int inner_axis_of_a() const { return op_a == Op::none ? 1 : 0; }
  int inner_axis_of_b() const { return op_b == Op::none ? 0 : 1; }

  /// c is m × n, and each element is a sum of k terms.
  Index m() const { return c.extent(0); }
  Index n() const { return c.extent(1); }
  Index k() const { return a.extent(inner_axis_of_a()); }
  Index batch() const { return c.extent(2); }
};

/// BLAS wants at least the number of rows, and at least 1, even where it is never used.
template <class T>
int leading_dimension(const BatchView<const T>& a) {
  return static_cast<int>(std::max<Index>({a.stride(1), a.extent(0), 1}));
}

/// In gemm.cpp for the CPU and in gemm.cu for the GPU.
template <class T>
void multiply(const Executor& exec, const Product<T>& product);

}  // namespace swell::linalg::detail
