// Scalars of the vector operations.
#pragma once

#include <type_traits>

#include "core/complex.hpp"
#include "linalg/checks.hpp"

namespace swell::linalg {

/// The double-precision type of the same kind, real or complex, as T.
template <class T>
using Wide = std::conditional_t<is_complex<std::remove_const_t<T>>, Complex<double>, double>;

/// x* y in double precision.
template <class X, class Y>
SWELL_INLINE Wide<Y> wide_product(X x, Y y) {
  return conj(static_cast<Wide<X>>(x)) * static_cast<Wide<Y>>(y);
}

/// One number for all vectors, or one for each (column, matrix) in an array on the device.
template <class T>
class Coefficient {
 public:
  template <class Number>
  Coefficient(Number value, std::enable_if_t<std::is_constructible_v<T, Number>, int> = 0)
      : value_{static_cast<T>(value)} {}
  template <int Rank>
  Coefficient(View<const T, Rank> values) : values_{values.template as_rank<2>()}, varies_{true} {}

  SWELL_INLINE T operator()(Index column, Index matrix) const {
    return varies_ ? values_(column, matrix) : value_;
  }

  void require_fit(const char* function, const Executor& exec, const char* name,
                   Extents<3> vectors) const {
    if (varies_) require_operand(function, exec, name, values_, {vectors[1], vectors[2]});
  }

 private:
  T value_{};
  MatrixView<const T> values_;
  bool varies_ = false;
};

}  // namespace swell::linalg
