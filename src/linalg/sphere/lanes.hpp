// The number that the transforms compute with. On the GPU it is one real. On the CPU it is a SIMD
// vector with a different band in each lane, so that no butterfly ever shuffles.
#pragma once

#include <cstring>
#include <type_traits>

#include "core/complex.hpp"

namespace swell::linalg::sphere {

namespace detail {

template <class Real, int Bytes>
struct Simd {
  using Type [[gnu::vector_size(Bytes)]] = Real;
};

template <class Lanes>
struct Scalar {
  using Type = std::remove_cvref_t<decltype(Lanes{}[0])>;
};
template <std::floating_point Real>
struct Scalar<Real> {
  using Type = Real;
};

}  // namespace detail

template <class Real, int Bytes>
using Simd = typename detail::Simd<Real, Bytes>::Type;

template <class Lanes>
using ScalarOf = typename detail::Scalar<Lanes>::Type;

template <class Lanes>
inline constexpr int lane_count = sizeof(Lanes) / sizeof(ScalarOf<Lanes>);

template <class Lanes>
SWELL_INLINE Complex<ScalarOf<Lanes>> get_lane(const Complex<Lanes>& z, [[maybe_unused]] int lane) {
  if constexpr (lane_count<Lanes> == 1) {
    return z;
  } else {
    return {z.re[lane], z.im[lane]};
  }
}

template <class Lanes>
SWELL_INLINE void set_lane(Complex<Lanes>& z, [[maybe_unused]] int lane,
                           Complex<ScalarOf<Lanes>> value) {
  if constexpr (lane_count<Lanes> == 1) {
    z = value;
  } else {
    z.re[lane] = value.re;
    z.im[lane] = value.im;
  }
}

template <class Lanes>
SWELL_INLINE ScalarOf<Lanes> sum_of_lanes(Lanes x) {
  if constexpr (lane_count<Lanes> == 1) {
    return x;
  } else if constexpr (lane_count<Lanes> == 2) {
    return x[0] + x[1];
  } else {
    Simd<ScalarOf<Lanes>, sizeof(Lanes) / 2> halves[2];
    std::memcpy(halves, &x, sizeof(x));
    return sum_of_lanes(halves[0] + halves[1]);
  }
}

/// s z, with the same s in every lane.
template <class Lanes>
SWELL_INLINE Complex<Lanes> times(ScalarOf<Lanes> s, Complex<Lanes> z) {
  return {s * z.re, s * z.im};
}

template <class Lanes>
SWELL_INLINE Complex<Lanes> times(Complex<ScalarOf<Lanes>> w, Complex<Lanes> z) {
  return {w.re * z.re - w.im * z.im, w.re * z.im + w.im * z.re};
}

}  // namespace swell::linalg::sphere
