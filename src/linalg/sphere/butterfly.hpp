// Short Fourier transforms, unrolled at compile time so that they run in registers.
#pragma once

#include <utility>

#include "linalg/sphere/lanes.hpp"

namespace swell::linalg::sphere {

/// Calls body(0), …, body(N − 1), each with a compile-time constant.
template <class Body, int... I>
SWELL_INLINE void unrolled(Body body, std::integer_sequence<int, I...> /*indices*/) {
  (body(std::integral_constant<int, I>{}), ...);
}

template <int N, class Body>
SWELL_INLINE void unrolled(Body body) {
  unrolled(body, std::make_integer_sequence<int, N>{});
}

/// ω_n^k = exp(2πi k/n) for k ≥ 0, by quarter turns and a Taylor series. Multiples of 30° and 45°
/// keep their exact parts and ratios, which saves multiplications.
SWELL_INLINE constexpr Complex<double> root_of_unity(int k, int n) {
  const int quarter_turns = (8 * k + n) / (2 * n);
  const int rest = 4 * k - quarter_turns * n;
  const double angle = pi * rest / (2 * n);
  Complex<double> root{1};
  for (int order = 20; order > 0; --order)
    root = Complex<double>{1} + times_i(root) * angle / order;
  if (3 * rest == n || 3 * rest == -n) root.im = rest > 0 ? 0.5 : -0.5;
  if (2 * rest == -n) root.im = -root.re;
  for (int turn = 0; turn < quarter_turns % 4; ++turn) root = times_i(root);
  return root;
}

/// ω_N^K z
template <int K, int N, class Lanes>
SWELL_INLINE Complex<Lanes> rotate(Complex<Lanes> z) {
  using Real = ScalarOf<Lanes>;
  constexpr Complex<double> w = root_of_unity(K, N);
  if constexpr (w.im == 0) {
    return w.re > 0 ? z : -z;
  } else if constexpr (w.re == 0) {
    return w.im > 0 ? times_i(z) : -times_i(z);
  } else {
    // As cos·(1 + i tan), the last product fuses with the addition that follows.
    constexpr auto cosine = static_cast<Real>(w.re);
    constexpr auto tangent = static_cast<Real>(w.im / w.re);
    return times(cosine, z + times(tangent, times_i(z)));
  }
}

template <int N, class Lanes>
SWELL_INLINE void dft(Complex<Lanes> (&v)[N]);

namespace detail {

SWELL_INLINE constexpr int smallest_prime_factor(int n) {
  int p = 2;
  while (n % p != 0) ++p;
  return p;
}

/// The highest power of n's smallest prime that divides n.
SWELL_INLINE constexpr int first_prime_power(int n) {
  const int p = smallest_prime_factor(n);
  int power = p;
  while (n % (power * p) == 0) power *= p;
  return power;
}

/// Terms n and N − n share their cosines and, but for the sign, their sines.
template <int N, class Lanes>
SWELL_INLINE void dft_of_odd_prime(Complex<Lanes> (&v)[N]) {
  constexpr int pairs = N / 2;
  const Complex<Lanes> first = v[0];
  Complex<Lanes> sums[pairs];
  Complex<Lanes> differences[pairs];
  unrolled<pairs>([&](auto n) {
    sums[n] = v[n + 1] + v[N - 1 - n];
    differences[n] = v[n + 1] - v[N - 1 - n];
    v[0] += sums[n];
  });
  unrolled<pairs>([&](auto k) {
    Complex<Lanes> cosines = first;
    Complex<Lanes> sines;
    unrolled<pairs>([&](auto n) {
      constexpr int power = (decltype(n)::value + 1) * (decltype(k)::value + 1);
      constexpr Complex<ScalarOf<Lanes>> w{root_of_unity(power, N)};
      cosines += times(w.re, sums[n]);
      sines = n == 0 ? times(w.im, differences[n]) : sines + times(w.im, differences[n]);
    });
    v[k + 1] = cosines + times_i(sines);
    v[N - 1 - k] = cosines - times_i(sines);
  });
}

/// Good and Thomas: for coprime P and Q, a P × Q transform without twiddle factors.
template <int P, int Q, class Lanes>
SWELL_INLINE void dft_of_coprime(Complex<Lanes> (&v)[P * Q]) {
  Complex<Lanes> rows[P][Q];
  unrolled<Q>([&](auto q) {
    Complex<Lanes> column[P];
    unrolled<P>([&](auto p) { column[p] = v[(p * Q + q * P) % (P * Q)]; });
    dft(column);
    unrolled<P>([&](auto p) { rows[p][q] = column[p]; });
  });
  unrolled<P>([&](auto p) { dft(rows[p]); });
  unrolled<P * Q>([&](auto k) { v[k] = rows[k % P][k % Q]; });
}

/// Cooley and Tukey, by decimation in time.
template <int P, int Q, class Lanes>
SWELL_INLINE void dft_of_product(Complex<Lanes> (&v)[P * Q]) {
  Complex<Lanes> rows[P][Q];
  unrolled<P * Q>([&](auto n) { rows[n % P][n / P] = v[n]; });
  unrolled<P>([&](auto p) { dft(rows[p]); });
  unrolled<Q>([&](auto q) {
    Complex<Lanes> column[P];
    unrolled<P>([&](auto p) {
      column[p] = rotate<decltype(p)::value* decltype(q)::value, P * Q>(rows[p][q]);
    });
    dft(column);
    unrolled<P>([&](auto p) { v[q + Q * p] = column[p]; });
  });
}

}  // namespace detail

/// v_k ← Σ_n ω_N^{nk} v_n
template <int N, class Lanes>
SWELL_INLINE void dft(Complex<Lanes> (&v)[N]) {
  constexpr int prime = detail::smallest_prime_factor(N);
  constexpr int power = detail::first_prime_power(N);
  if constexpr (N == 2) {
    const Complex<Lanes> difference = v[0] - v[1];
    v[0] += v[1];
    v[1] = difference;
  } else if constexpr (N == prime) {
    detail::dft_of_odd_prime(v);
  } else if constexpr (N == power) {
    detail::dft_of_product<prime, N / prime>(v);
  } else {
    detail::dft_of_coprime<power, N / power>(v);
  }
}

/// v_k ← Σ_n ω_N^{−nk} v_n
template <int N, class Lanes>
SWELL_INLINE void conjugate_dft(Complex<Lanes> (&v)[N]) {
  Complex<Lanes> reversed[N];
  unrolled<N>([&](auto n) { reversed[n] = v[(N - n) % N]; });
  dft(reversed);
  unrolled<N>([&](auto k) { v[k] = reversed[k]; });
}

}  // namespace swell::linalg::sphere
