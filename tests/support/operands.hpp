// Random strided operands for the kernel library's tests, with a copy on the host.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "core/array.hpp"
#include "core/complex.hpp"
#include "core/error.hpp"

namespace swell::test {

/// The type in which references are computed, whatever the operand's.
using Exact = std::complex<double>;

template <class T>
Exact exact(T value) {
  return {real(value), imag(value)};
}

/// The imaginary part is dropped for a real T.
template <class T>
T rounded(Exact value) {
  if constexpr (is_complex<T>) {
    return T{Complex<double>{value.real(), value.imag()}};
  } else {
    return static_cast<T>(value.real());
  }
}

template <class T>
inline constexpr double epsilon_of = std::numeric_limits<RealOf<T>>::epsilon();

/// A batch with parts uniform in [−1, 1], and `padding` rows of NaN that no kernel may touch.
template <class T>
class Operand {
 public:
  Operand(const Executor& exec, Extents<3> extents, unsigned seed, Index padding = 3)
      : exec_{exec}, rows_{extents[0]}, padded_{rows_ + padding, extents[1], extents[2]} {
    std::mt19937 engine{seed};
    const auto draw = [&] { return static_cast<double>(engine()) / 0x1p31 - 1; };
    fill([&](Index /*i*/, Index /*j*/) { return Exact{draw(), draw()}; });
  }

  /// Sets every matrix to element(row, column).
  template <class Element>
  void fill(Element element) {
    host_.assign(padded_[0] * padded_[1] * padded_[2], rounded<T>({NAN, NAN}));
    for (Index line = 0; line < padded_[1] * padded_[2]; ++line) {
      for (Index i = 0; i < rows_; ++i) {
        host_[line * padded_[0] + i] = rounded<T>(element(i, line % padded_[1]));
      }
    }
    device_ = to_device<3>(exec_, host_, padded_);
  }

  BatchView<T> view() { return device_.view().slice(0, 0, rows_); }

  /// The host's copy, as of the last fill or fetch.
  Exact operator()(Index i, Index j = 0, Index matrix = 0) const {
    return exact(host_[i + padded_[0] * (j + padded_[1] * matrix)]);
  }

  /// expected(i, j, matrix) for every element.
  template <class Expected>
  std::vector<Exact> tabulate(Expected expected) const {
    std::vector<Exact> values;
    for (Index matrix = 0; matrix < padded_[2]; ++matrix) {
      for (Index j = 0; j < padded_[1]; ++j) {
        for (Index i = 0; i < rows_; ++i) values.push_back(expected(i, j, matrix));
      }
    }
    return values;
  }

  /// Fetches the device's copy and returns its largest deviation from a table. That is infinite
  /// if an element is NaN or the padding has been written.
  double fetch_error(const std::vector<Exact>& expected) {
    host_ = to_host(device_);
    double worst = 0;
    auto next = expected.begin();
    for (Index i = 0; i < std::ssize(host_); ++i) {
      const bool is_padding = i % padded_[0] >= rows_;
      if (std::isnan(std::abs(exact(host_[i]))) != is_padding) return INFINITY;
      if (!is_padding) worst = std::max(worst, std::abs(exact(host_[i]) - *next++));
    }
    return worst;
  }

 private:
  Executor exec_;
  Index rows_;
  Extents<3> padded_;
  std::vector<T> host_;
  Array<T, 3> device_;
};

/// The message of the ArgumentError that `call` throws.
template <class Call>
std::string refusal(Call call) {
  try {
    call();
  } catch (const ArgumentError& error) {
    return error.what();
  }
  return "nothing was refused";
}

/// The same view, claiming to be on the other device.
template <class T, int Rank>
View<T, Rank> misplaced(View<T, Rank> view) {
  const Memory other = view.memory() == Memory::gpu ? Memory::host : Memory::gpu;
  return {view.data(), view.extents(), view.strides(), other};
}

}  // namespace swell::test
