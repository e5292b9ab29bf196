#include "linalg/convolution.hpp"

#include "linalg/scaling.hpp"

namespace swell::linalg {

template <class T>
Convolution<T>::Convolution(const Executor& exec, const std::vector<Index>& shape,
                            VectorView<const T> kernel)
    : fft_{exec, shape} {
  require_operand("Convolution", exec, "kernel", kernel, {fft_.size()});
  if constexpr (is_complex<T>) {
    spectrum_ = Array<T>::copy_of(exec, kernel);
    fft_.forward(spectrum_.view().template as_rank<2>());
  } else {
    spectrum_ = Array<Complex<Real>>{exec, {fft_.spectrum_size()}};
    fft_.forward(kernel.template as_rank<2>(), spectrum_.view().template as_rank<2>());
  }
  scale(exec, spectrum_.view(), 1 / static_cast<double>(fft_.size()));
}

template <class T>
void Convolution<T>::apply(MatrixView<T> data) const {
  const Executor& exec = spectrum_.executor();
  require_operand("Convolution::apply", exec, "data", data, {fft_.size(), data.extent(1)});
  if constexpr (is_complex<T>) {
    fft_.forward(data);
    scale_rows(exec, data, spectrum_.view());
    fft_.backward(data);
  } else {
    Array<Complex<Real>, 2> transformed{exec, {spectrum_.size(), data.extent(1)}};
    fft_.forward(data, transformed.view());
    scale_rows(exec, transformed.view(), spectrum_.view());
    fft_.backward(transformed.view(), data);
  }
}

template class Convolution<float>;
template class Convolution<double>;
template class Convolution<Complex<float>>;
template class Convolution<Complex<double>>;

}  // namespace swell::linalg
