// Scalar arithmetic for the dense kernels that is safe at extreme scales.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

#include "core/complex.hpp"

namespace swell::linalg::detail {

template <class Real>
inline constexpr Real epsilon = std::numeric_limits<Real>::epsilon();

template <class Real>
inline constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();

template <class T>
SWELL_INLINE bool is_finite(T z) {
  return std::isfinite(real(z)) && std::isfinite(imag(z));
}

/// max(|Re z|, |Im z|), and infinity for a NaN, so that a maximum never loses one.
template <class T>
SWELL_INLINE RealOf<T> magnitude(T z) {
  if (!is_finite(z)) return std::numeric_limits<RealOf<T>>::infinity();
  return std::max(std::abs(real(z)), std::abs(imag(z)));
}

/// The power of two that brings x ≥ 0 into [½, 1), or as near as a normal number can.
template <class Real>
SWELL_INLINE Real unit_scale(Real x) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  constexpr int mantissa_bits = std::numeric_limits<Real>::digits - 1;
  constexpr int bias = std::numeric_limits<Real>::max_exponent - 1;
  const int exponent = std::clamp(int(std::bit_cast<Bits>(x) >> mantissa_bits), 1, 2 * bias - 2);
  return std::bit_cast<Real>(Bits(2 * bias - 1 - exponent) << mantissa_bits);
}

/// 1/x to one rounding, for x and 1/x both normal. The GPU saves the division's special cases.
template <std::floating_point Real>
SWELL_INLINE Real quick_reciprocal(Real x) {
#ifdef __CUDA_ARCH__
  Real guess;
  if constexpr (sizeof(Real) == 8) {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  } else {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
  }
  const Real error = 1 - x * guess;
  return guess + guess * (error + error * error);
#else
  return 1 / x;
#endif
}

/// 1/z, for |z|² and its reciprocal both normal.
template <class Real>
SWELL_INLINE Complex<Real> quick_reciprocal(Complex<Real> z) {
  return conj(z) * quick_reciprocal(abs2(z));
}

/// 1/z at any scale.
template <class T>
SWELL_INLINE T reciprocal(T z) {
  const RealOf<T> scale = unit_scale(std::max(std::abs(real(z)), std::abs(imag(z))));
  return scale * quick_reciprocal(scale * z);
}

/// sum + a b, in fused multiply-adds alone.
template <class T>
SWELL_INLINE T add_product(T sum, T a, T b) {
  if constexpr (is_complex<T>) {
    return {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
  } else {
    return sum + a * b;
  }
}

}  // namespace swell::linalg::detail

/// Applies a macro to each scalar type of the library, to instantiate templates.
#define SWELL_FOR_EACH_DENSE_SCALAR(MACRO) \
  MACRO(float) MACRO(double) MACRO(Complex<float>) MACRO(Complex<double>)
