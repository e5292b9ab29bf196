// Batched Fourier transforms of any length in one to three dimensions, on cuFFT and FFTW.
//
// A shape lists the lengths, fastest index first. Data are (point, batch) matrices. Nothing is
// normalised: backward after forward multiplies by size(). Real is float or double.
#pragma once

#include <memory>
#include <vector>

#include "core/complex.hpp"
#include "core/executor.hpp"

namespace swell::linalg {

namespace detail {
class FftEngine;
}

/// Constructing one costs nothing. It plans on first use and keeps the plan, which copies share.
template <class Real>
class ComplexFft {
 public:
  ComplexFft() = default;
  ComplexFft(const Executor& exec, std::vector<Index> shape);

  /// n1·n2·n3
  Index size() const;

  /// F(k) = Σ_j f(j) exp(−2πi j·k/n), in place.
  void forward(MatrixView<Complex<Real>> data) const;
  /// f(j) = Σ_k F(k) exp(+2πi j·k/n), in place.
  void backward(MatrixView<Complex<Real>> data) const;

 private:
  std::shared_ptr<detail::FftEngine> engine_;
};

/// The same for real data, whose spectrum is kept for 0 ≤ k1 ≤ n1/2 since F(−k) = F(k)*.
template <class Real>
class RealFft {
 public:
  RealFft() = default;
  RealFft(const Executor& exec, std::vector<Index> shape);

  /// n1·n2·n3
  Index size() const;
  /// (n1/2 + 1)·n2·n3
  Index spectrum_size() const;

  void forward(MatrixView<const Real> in, MatrixView<Complex<Real>> out) const;
  /// Destroys `in`, which must be the spectrum of real data.
  void backward(MatrixView<Complex<Real>> in, MatrixView<Real> out) const;

 private:
  std::shared_ptr<detail::FftEngine> engine_;
};

}  // namespace swell::linalg
