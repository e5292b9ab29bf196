// Interpolation in the tables of pseudo/form_factors.hpp.
#pragma once

#include "core/dual.hpp"
#include "core/view.hpp"
#include "pseudo/form_factors.hpp"

namespace swell {

/// The points that a table needs to serve up to q_max.
inline Index table_length(double q_max) { return static_cast<Index>(q_max / form_factor_step) + 5; }

/// The cubic through the four nodes from ⌊q/step⌋ on, as in pw.x. With a dual q, it also gives
/// that cubic's derivative.
template <class T>
class Interpolation {
 public:
  SWELL_INLINE explicit Interpolation(const T& q) {
    const T position = q / form_factor_step;
    first_ = static_cast<Index>(value_of(position));
    const T x = position - static_cast<double>(first_);
    const T u = 1.0 - x;
    const T v = 2.0 - x;
    const T w = 3.0 - x;
    weights_[0] = u * v * w * (1.0 / 6);
    weights_[1] = x * v * w * 0.5;
    weights_[2] = x * u * w * -0.5;
    weights_[3] = x * u * v * (1.0 / 6);
  }

  SWELL_INLINE T operator()(VectorView<const double> table) const {
    return table[first_] * weights_[0] + table[first_ + 1] * weights_[1] +
           table[first_ + 2] * weights_[2] + table[first_ + 3] * weights_[3];
  }

 private:
  SWELL_INLINE static double value_of(double x) { return x; }
  template <int N>
  SWELL_INLINE static double value_of(const Dual<N>& x) {
    return x.value;
  }

  Index first_;
  T weights_[4];
};

}  // namespace swell
