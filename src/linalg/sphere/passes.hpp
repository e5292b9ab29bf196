// A team's transform of a set of lines whose upper half is zero in reciprocal space.
//
// A line has N = 2HB points, and its coefficients are c(aB + j) for a < H and j < B. With
// k = 2q + p, where p is the parity and q < H,
//   f(k + 2Hm) = Σ_j ω_B^{jm} · ω_N^{jk} Σ_a ω_H^{aq} ω_2H^{ap} c(aB + j).
// The outer pass sums over a and leaves 2H segments (p, q) of B values. The inner pass sums over j
// within each segment. The way back starts from that order, so nothing is ever reordered.
#pragma once

#include "core/parallel.hpp"
#include "linalg/sphere/butterfly.hpp"
#include "linalg/sphere/layout.hpp"

// SWELL_PASS marks a kernel or a loop over butterflies, and SWELL_STEP anything inside one. A GPU
// kernel must be a single function to keep its arguments in constant memory and to know pointers
// to shared memory for what they are. The CPU's kernels share their loops.
#ifdef __CUDACC__
#define SWELL_STEP __device__ __forceinline__
#define SWELL_PASS __device__ __forceinline__
#else
#define SWELL_STEP inline
#define SWELL_PASS [[gnu::noinline, gnu::flatten]]
#endif

namespace swell::linalg::sphere {

template <class Real>
struct Axis {
  int length;
  Radices radices;
  /// ω_N^{jk} at k + 2Hj.
  const Complex<Real>* twiddles;
};

/// ω_N^{jK}, from the twiddles of one j. A GPU's loads are scarcer than its double-precision
/// products, so there it loads only K < 4 and the multiples of 4.
template <int K, class Real>
SWELL_INLINE Complex<Real> twiddle(const Complex<Real>* twiddles) {
  if constexpr (compiled_for_gpu && sizeof(Real) == 8 && K > 4 && K % 4 != 0) {
    return twiddles[K - K % 4] * twiddles[K % 4];
  } else {
    return twiddles[K];
  }
}

/// A number of lines, at least 2 on the GPU, with the multiplier that divides by it.
struct LineCount {
  LineCount() = default;
  SWELL_INLINE explicit LineCount(int count) : value{count}, reciprocal{~0U / count + 1} {}

  int value;
  unsigned reciprocal;
};

enum class Parity { even, odd, both };

/// Lines in memory. They hold the grid points of one parity or of both.
template <class Lanes>
struct Lines {
  Complex<Lanes>* data;
  LineCount count;
  int line_stride;
  int point_stride;
  /// From the segments of even points to those of odd points; 0 unless both are held.
  int odd_offset;
  Parity parity;

  SWELL_INLINE Complex<Lanes>* at(int line, int position) const {
    return data + (line * line_stride + position * point_stride);
  }
  SWELL_INLINE int segments(Radices radices) const {
    return parity == Parity::both ? 2 * radices.outer : radices.outer;
  }
  SWELL_INLINE Complex<Lanes>* segment(Radices radices, int line, int index) const {
    const bool is_odd = index >= radices.outer;
    return at(line, (is_odd ? index - radices.outer : index) * radices.inner) +
           (is_odd ? odd_offset : 0);
  }

  // The outer passes can take their coefficients from the lines themselves, and return them there.
  SWELL_INLINE Complex<Lanes> load(int line, int n) const { return *at(line, n); }
  SWELL_INLINE void store(int line, int n, Complex<Lanes> value) const { *at(line, n) = value; }
};

template <int N, class Lanes>
SWELL_INLINE void load_values(const Complex<Lanes>* from, int stride, Complex<Lanes> (&values)[N]) {
  unrolled<N>([&](auto n) { values[n] = from[n * stride]; });
}

template <int N, class Lanes>
SWELL_INLINE void store_values(const Complex<Lanes> (&values)[N], Complex<Lanes>* to, int stride) {
  unrolled<N>([&](auto n) { to[n * stride] = values[n]; });
}

/// Shares pass.butterfly(line, index < per_line) among a team; neighbours take neighbouring lines.
template <int Radix, class Pass>
SWELL_PASS void run_butterflies([[maybe_unused]] Team team, int per_line, const Pass& pass) {
  const LineCount lines = pass.lines.count;
#ifdef __CUDACC__
#pragma unroll 1
  for (int i = team.rank(); i < lines.value * per_line; i += team.size()) {
    const int index = __umulhi(i, lines.reciprocal);
    pass.template butterfly<Radix>(i - index * lines.value, index);
  }
  team.sync();
#else
  const Pass local = pass;  // The stores cannot alias a local copy, so it stays in registers.
  for (int index = 0; index < per_line; ++index) {
    for (int line = 0; line < lines.value; ++line) local.template butterfly<Radix>(line, index);
  }
#endif
}

/// Picks the loop that was compiled for `radix`.
template <int... Choices, class Pass>
SWELL_STEP void run_pass(Team team, std::integer_sequence<int, Choices...> /*choices*/, int radix,
                         int per_line, const Pass& pass) {
  (void)((radix == Choices && (run_butterflies<Choices>(team, per_line, pass), true)) || ...);
}

/// The outer pass, from source.load(line, n) to the segments.
template <class Lanes, class Source>
struct OuterToGrid {
  Axis<ScalarOf<Lanes>> axis;
  Source source;
  Lines<Lanes> lines;

  template <int H>
  SWELL_STEP void butterfly(int line, int j) const {
    const auto* twiddles = axis.twiddles + 2 * H * j;
    Complex<Lanes>* segments = lines.at(line, j);
    const int stride = axis.radices.inner * lines.point_stride;
    Complex<Lanes> c[H];
    unrolled<H>([&](auto a) { c[a] = source.load(line, a * axis.radices.inner + j); });
    if (lines.parity != Parity::even) {
      Complex<Lanes> odd[H];
      unrolled<H>([&](auto a) { odd[a] = rotate<decltype(a)::value, 2 * H>(c[a]); });
      dft(odd);
      unrolled<H>([&](auto q) { odd[q] = times(twiddle<2 * q + 1>(twiddles), odd[q]); });
      store_values(odd, segments + lines.odd_offset, stride);
    }
    if (lines.parity != Parity::odd) {
      dft(c);
      unrolled<H - 1>([&](auto q) { c[q + 1] = times(twiddle<2 * q + 2>(twiddles), c[q + 1]); });
      store_values(c, segments, stride);
    }
  }
};

/// Its adjoint, to target.store(line, n, value). Lines that hold only the odd points add their
/// share to that of the even points, target.load(line, n).
template <class Lanes, class Target>
struct OuterToSphere {
  Axis<ScalarOf<Lanes>> axis;
  Lines<Lanes> lines;
  Target target;

  template <int H>
  SWELL_STEP void butterfly(int line, int j) const {
    const auto* twiddles = axis.twiddles + 2 * H * j;
    const Complex<Lanes>* segments = lines.at(line, j);
    const int stride = axis.radices.inner * lines.point_stride;
    Complex<Lanes> c[H];
    if (lines.parity == Parity::odd) {
      unrolled<H>([&](auto a) { c[a] = target.load(line, a * axis.radices.inner + j); });
    } else {
      load_values(segments, stride, c);
      unrolled<H - 1>(
          [&](auto q) { c[q + 1] = times(conj(twiddle<2 * q + 2>(twiddles)), c[q + 1]); });
      conjugate_dft(c);
    }
    if (lines.parity != Parity::even) {
      Complex<Lanes> odd[H];
      load_values(segments + lines.odd_offset, stride, odd);
      unrolled<H>([&](auto q) { odd[q] = times(conj(twiddle<2 * q + 1>(twiddles)), odd[q]); });
      conjugate_dft(odd);
      unrolled<H>([&](auto a) { c[a] += rotate<2 * H - decltype(a)::value, 2 * H>(odd[a]); });
    }
    unrolled<H>([&](auto a) { target.store(line, a * axis.radices.inner + j, c[a]); });
  }
};

enum class Toward { grid, sphere };

/// The inner pass or its adjoint; `to` may be the same as `lines`.
template <class Lanes, Toward Direction>
struct Inner {
  Radices radices;
  Lines<Lanes> lines;
  Lines<Lanes> to;

  template <int B>
  SWELL_STEP void butterfly(int line, int segment) const {
    Complex<Lanes> values[B];
    load_values(lines.segment(radices, line, segment), lines.point_stride, values);
    if constexpr (Direction == Toward::grid) {
      dft(values);
    } else {
      conjugate_dft(values);
    }
    store_values(values, to.segment(radices, line, segment), to.point_stride);
  }
};

template <class Set, class Pass>
SWELL_STEP void run_outer(Team team, const Pass& pass) {
  run_pass(team, typename Set::Outer{}, pass.axis.radices.outer, pass.axis.radices.inner, pass);
}

template <class Set, class Pass>
SWELL_STEP void run_inner(Team team, const Pass& pass) {
  run_pass(team, typename Set::Inner{}, pass.radices.inner, pass.lines.segments(pass.radices),
           pass);
}

}  // namespace swell::linalg::sphere
