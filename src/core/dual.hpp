// Forward-mode differentiation: write a formula once and get its gradient with it.
#pragma once

#include <cmath>

#include "core/types.hpp"

namespace swell {

/// A value with its derivatives with respect to N variables.
template <int N>
struct Dual {
  double value;
  double slope[N];

  Dual() = default;
  SWELL_INLINE Dual(double constant) : value{constant}, slope{} {}

  /// The i-th independent variable.
  SWELL_INLINE static Dual variable(double value, int i) {
    Dual x{value};
    x.slope[i] = 1;
    return x;
  }

  /// The chain rule: g(this), given g and g′ at this value.
  SWELL_INLINE Dual through(double g, double g_prime) const {
    Dual result{g};
    for (int i = 0; i < N; ++i) result.slope[i] = g_prime * slope[i];
    return result;
  }

  SWELL_INLINE friend Dual operator+(Dual a, const Dual& b) {
    a.value += b.value;
    for (int i = 0; i < N; ++i) a.slope[i] += b.slope[i];
    return a;
  }
  SWELL_INLINE friend Dual operator*(const Dual& a, const Dual& b) {
    Dual result{a.value * b.value};
    for (int i = 0; i < N; ++i) result.slope[i] = a.slope[i] * b.value + a.value * b.slope[i];
    return result;
  }
  SWELL_INLINE friend Dual operator+(Dual a, double b) { return a.value += b, a; }
  SWELL_INLINE friend Dual operator+(double a, const Dual& b) { return b + a; }
  SWELL_INLINE friend Dual operator*(double a, const Dual& b) { return b.through(a * b.value, a); }
  SWELL_INLINE friend Dual operator*(const Dual& a, double b) { return b * a; }
  SWELL_INLINE friend Dual operator-(const Dual& a) { return -1.0 * a; }
  SWELL_INLINE friend Dual operator-(const Dual& a, const Dual& b) { return a + -b; }
  SWELL_INLINE friend Dual operator-(const Dual& a, double b) { return a + -b; }
  SWELL_INLINE friend Dual operator-(double a, const Dual& b) { return a + -b; }
  SWELL_INLINE friend Dual operator/(double a, const Dual& b) {
    const double inverse = 1 / b.value;
    return b.through(a * inverse, -a * inverse * inverse);
  }
  SWELL_INLINE friend Dual operator/(const Dual& a, const Dual& b) { return a * (1.0 / b); }
  SWELL_INLINE friend Dual operator/(const Dual& a, double b) { return a * (1 / b); }

  SWELL_INLINE friend Dual sqrt(const Dual& x) {
    const double root = std::sqrt(x.value);
    return x.through(root, 0.5 / root);
  }
  SWELL_INLINE friend Dual cbrt(const Dual& x) {
    const double root = std::cbrt(x.value);
    return x.through(root, root / (3 * x.value));
  }
  SWELL_INLINE friend Dual log(const Dual& x) { return x.through(std::log(x.value), 1 / x.value); }
  SWELL_INLINE friend Dual exp(const Dual& x) {
    const double power = std::exp(x.value);
    return x.through(power, power);
  }
};

}  // namespace swell
