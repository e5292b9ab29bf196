// Periodic convolution by FFT.
#pragma once

#include <type_traits>
#include <vector>

#include "core/array.hpp"
#include "linalg/fft.hpp"

namespace swell::linalg {

/// Convolves batches with one kernel on a periodic grid of one to three dimensions. T is float,
/// double or their Complex. For a convolution without wrap-around, pad both with zeros.
template <class T>
class Convolution {
 public:
  /// `kernel` has a value for each point of the shape, first index fastest.
  Convolution(const Executor& exec, const std::vector<Index>& shape, VectorView<const T> kernel);

  /// f(i) ← Σ_j kernel(i − j) f(j) for each column f of (point, batch).
  void apply(MatrixView<T> data) const;

 private:
  using Real = RealOf<T>;

  std::conditional_t<is_complex<T>, ComplexFft<Real>, RealFft<Real>> fft_;
  /// The kernel's transform over the number of points.
  Array<Complex<Real>> spectrum_;
};

}  // namespace swell::linalg
