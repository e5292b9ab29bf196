#include "linalg/fft.hpp"

#include <limits>
#include <utility>

#include "linalg/checks.hpp"
#include "linalg/fft_engine.hpp"

namespace swell::linalg {
namespace {

using detail::FftEngine;
using detail::FftKind;

std::vector<Index> checked_shape(const char* function, std::vector<Index> shape) {
  require(function, !shape.empty() && shape.size() <= 3, "the shape must have 1, 2 or 3 lengths");
  Index size = 1;
  for (const Index length : shape) {
    require(function, length > 0, "every length must be positive");
    require(function, length <= std::numeric_limits<int>::max() / size,
            "a transform must have fewer than 2³¹ points");
    size *= length;
  }
  return shape;
}

FftEngine& existing(const std::shared_ptr<FftEngine>& engine) {
  require("FFT", engine != nullptr, "the plan is default-constructed or has been moved from");
  return *engine;
}

template <class In, class Out>
void transform(const char* function, FftEngine& engine, FftKind kind, MatrixView<const In> in,
               MatrixView<Out> out) {
  const Index batch = in.extent(1);
  const Index n_in = kind == FftKind::to_real ? engine.spectrum_size() : engine.size();
  const Index n_out = kind == FftKind::from_real ? engine.spectrum_size() : engine.size();
  require_operand(function, engine.executor(), "the input", in, {n_in, batch});
  require_operand(function, engine.executor(), "the output", out, {n_out, batch});
  if (batch == 0) return;
  const Index in_stride = batch == 1 ? n_in : in.stride(1);
  const Index out_stride = batch == 1 ? n_out : out.stride(1);
  require(function, in_stride >= n_in && out_stride >= n_out, "the batch's columns overlap");
  // Both libraries take a writable input even where they only read it.
  engine.transform({kind, batch, in_stride, out_stride}, const_cast<In*>(in.data()), out.data());
}

}  // namespace

template <class Real>
ComplexFft<Real>::ComplexFft(const Executor& exec, std::vector<Index> shape)
    : engine_{detail::make_fft_engine<Real>(exec, checked_shape("ComplexFft", std::move(shape)))} {}

template <class Real>
Index ComplexFft<Real>::size() const {
  return existing(engine_).size();
}

template <class Real>
void ComplexFft<Real>::forward(MatrixView<Complex<Real>> data) const {
  transform("ComplexFft::forward", existing(engine_), FftKind::forward, data, data);
}

template <class Real>
void ComplexFft<Real>::backward(MatrixView<Complex<Real>> data) const {
  transform("ComplexFft::backward", existing(engine_), FftKind::backward, data, data);
}

template <class Real>
RealFft<Real>::RealFft(const Executor& exec, std::vector<Index> shape)
    : engine_{detail::make_fft_engine<Real>(exec, checked_shape("RealFft", std::move(shape)))} {}

template <class Real>
Index RealFft<Real>::size() const {
  return existing(engine_).size();
}

template <class Real>
Index RealFft<Real>::spectrum_size() const {
  return existing(engine_).spectrum_size();
}

template <class Real>
void RealFft<Real>::forward(MatrixView<const Real> in, MatrixView<Complex<Real>> out) const {
  transform("RealFft::forward", existing(engine_), FftKind::from_real, in, out);
}

template <class Real>
void RealFft<Real>::backward(MatrixView<Complex<Real>> in, MatrixView<Real> out) const {
  transform("RealFft::backward", existing(engine_), FftKind::to_real, in, out);
}

template class ComplexFft<float>;
template class ComplexFft<double>;
template class RealFft<float>;
template class RealFft<double>;

}  // namespace swell::linalg
