// Complex numbers for kernels. std::complex does not compile for the GPU, and its product pays
// for NaN recovery; this type has the same layout.
#pragma once

#include <cmath>
#include <concepts>
#include <type_traits>

#include "core/types.hpp"

namespace swell {

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;

  Complex() = default;
  SWELL_INLINE constexpr Complex(Real real, Real imaginary = Real{}) : re{real}, im{imaginary} {}
  template <class Other>
  SWELL_INLINE constexpr explicit Complex(Complex<Other> z)
      : re{static_cast<Real>(z.re)}, im{static_cast<Real>(z.im)} {}

  SWELL_INLINE friend constexpr Complex operator+(Complex a, Complex b) {
    return {a.re + b.re, a.im + b.im};
  }
  SWELL_INLINE friend constexpr Complex operator-(Complex a, Complex b) {
    return {a.re - b.re, a.im - b.im};
  }
  SWELL_INLINE friend constexpr Complex operator-(Complex a) { return {-a.re, -a.im}; }
  SWELL_INLINE friend constexpr Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  SWELL_INLINE friend constexpr Complex operator*(Real s, Complex a) {
    return {s * a.re, s * a.im};
  }
  SWELL_INLINE friend constexpr Complex operator*(Complex a, Real s) { return s * a; }
  SWELL_INLINE friend constexpr Complex operator/(Complex a, Real s) {
    return {a.re / s, a.im / s};
  }
  friend constexpr bool operator==(const Complex&, const Complex&) = default;

  SWELL_INLINE constexpr Complex& operator+=(Complex b) { return *this = *this + b; }
  SWELL_INLINE constexpr Complex& operator-=(Complex b) { return *this = *this - b; }
  SWELL_INLINE constexpr Complex& operator*=(Complex b) { return *this = *this * b; }
  SWELL_INLINE constexpr Complex& operator*=(Real s) { return *this = s * *this; }
};

template <class T>
inline constexpr bool is_complex = false;
template <class Real>
inline constexpr bool is_complex<Complex<Real>> = true;

// These take real numbers too, so that one formula serves both kinds of scalar.
// clang-format off
template <class R> SWELL_INLINE constexpr R real(Complex<R> z) { return z.re; }
template <class R> SWELL_INLINE constexpr R imag(Complex<R> z) { return z.im; }
template <class R> SWELL_INLINE constexpr Complex<R> conj(Complex<R> z) { return {z.re, -z.im}; }
template <class R> SWELL_INLINE constexpr R abs2(Complex<R> z) { return z.re * z.re + z.im * z.im; }
template <std::floating_point R> SWELL_INLINE constexpr R real(R x) { return x; }
template <std::floating_point R> SWELL_INLINE constexpr R imag(R /*x*/) { return 0; }
template <std::floating_point R> SWELL_INLINE constexpr R conj(R x) { return x; }
template <std::floating_point R> SWELL_INLINE constexpr R abs2(R x) { return x * x; }
// clang-format on

namespace detail {
template <class T>
struct RealPart {
  using Type = T;
};
template <class Real>
struct RealPart<Complex<Real>> {
  using Type = Real;
};
}  // namespace detail

/// float for float and Complex<float>, and likewise double.
template <class T>
using RealOf = typename detail::RealPart<std::remove_const_t<T>>::Type;

/// Re(a* b)
template <class Real>
SWELL_INLINE constexpr Real real_product(Complex<Real> a, Complex<Real> b) {
  return a.re * b.re + a.im * b.im;
}

/// i z
template <class Real>
SWELL_INLINE constexpr Complex<Real> times_i(Complex<Real> z) {
  return {-z.im, z.re};
}

/// exp(i angle)
template <std::floating_point Real>
SWELL_INLINE Complex<Real> cis(Real angle) {
  return {std::cos(angle), std::sin(angle)};
}

}  // namespace swell
