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

#ifdef __CUDACC__
/// Marks a loop over butterflies: part of its kernel on the GPU, one function on the CPU.
#define SWELL_PASS __device__ __forceinline__
#else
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

/// A number of lines, with the multiplier that divides by it.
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

/// Calls body(radix) with the compile-time constant that equals `radix`.
template <int... Choices, class Body>
SWELL_KERNEL inline void with_radix(std::integer_sequence<int, Choices...> /*choices*/, int radix,
                                    Body body) {
  (void)((radix == Choices && (body(std::integral_constant<int, Choices>{}), true)) || ...);
}

/// Shares body(line, index < per_line) among a team, neighbours taking neighbouring lines.
template <class Body>
SWELL_PASS void for_each_butterfly([[maybe_unused]] Team team, LineCount lines, int per_line,
                                   Body body) {
#ifdef __CUDACC__
#pragma unroll 1
  for (int i = team.rank(); i < lines.value * per_line; i += team.size()) {
    const int index = __umulhi(i, lines.reciprocal);
    body(i - index * lines.value, index);
  }
  team.sync();
#else
  const Body local = body;  // The stores cannot alias a local copy, so it stays in registers.
  for (int index = 0; index < per_line; ++index) {
    for (int line = 0; line < lines.value; ++line) local(line, index);
  }
#endif
}

/// The outer pass, from source.load(line, n) to the segments.
template <class Set, class Lanes, class Source>
SWELL_KERNEL inline void outer_to_grid(Team team, Axis<ScalarOf<Lanes>> axis, Source source,
                                       Lines<Lanes> lines) {
  const int inner = axis.radices.inner;
  with_radix(typename Set::Outer{}, axis.radices.outer, [&](auto outer) {
    for_each_butterfly(team, lines.count, inner, [=](int line, int j) {
      constexpr int H = decltype(outer)::value;
      const auto* twiddles = axis.twiddles + 2 * H * j;
      Complex<Lanes>* segments = lines.at(line, j);
      const int stride = inner * lines.point_stride;
      Complex<Lanes> c[H];
      unrolled<H>([&](auto a) { c[a] = source.load(line, a * inner + j); });
      if (lines.parity != Parity::even) {
        Complex<Lanes> odd[H];
        unrolled<H>([&](auto a) { odd[a] = rotate<decltype(a)::value, 2 * H>(c[a]); });
        dft(odd);
        unrolled<H>([&](auto q) {
          segments[lines.odd_offset + q * stride] = times(twiddles[2 * q + 1], odd[q]);
        });
      }
      if (lines.parity != Parity::odd) {
        dft(c);
        unrolled<H>(
            [&](auto q) { segments[q * stride] = q == 0 ? c[q] : times(twiddles[2 * q], c[q]); });
      }
    });
  });
}

/// Its adjoint, to target.store(line, n, value). Lines that hold only the odd points add their
/// share to that of the even points, target.load(line, n).
template <class Set, class Lanes, class Target>
SWELL_KERNEL inline void outer_to_sphere(Team team, Axis<ScalarOf<Lanes>> axis, Lines<Lanes> lines,
                                         Target target) {
  const int inner = axis.radices.inner;
  with_radix(typename Set::Outer{}, axis.radices.outer, [&](auto outer) {
    for_each_butterfly(team, lines.count, inner, [=](int line, int j) {
      constexpr int H = decltype(outer)::value;
      const auto* twiddles = axis.twiddles + 2 * H * j;
      const Complex<Lanes>* segments = lines.at(line, j);
      const int stride = inner * lines.point_stride;
      Complex<Lanes> c[H];
      if (lines.parity == Parity::odd) {
        unrolled<H>([&](auto a) { c[a] = target.load(line, a * inner + j); });
      } else {
        unrolled<H>([&](auto q) {
          c[q] = q == 0 ? segments[0] : times(conj(twiddles[2 * q]), segments[q * stride]);
        });
        conjugate_dft(c);
      }
      if (lines.parity != Parity::even) {
        Complex<Lanes> odd[H];
        unrolled<H>([&](auto q) {
          odd[q] = times(conj(twiddles[2 * q + 1]), segments[lines.odd_offset + q * stride]);
        });
        conjugate_dft(odd);
        unrolled<H>([&](auto a) { c[a] += rotate<2 * H - decltype(a)::value, 2 * H>(odd[a]); });
      }
      unrolled<H>([&](auto a) { target.store(line, a * inner + j, c[a]); });
    });
  });
}

/// Calls body(values, line, segment) with the B values of each segment in registers.
template <class Set, class Lanes, class Body>
SWELL_KERNEL inline void for_each_segment(Team team, Radices radices, Lines<Lanes> lines,
                                          Body body) {
  with_radix(typename Set::Inner{}, radices.inner, [&](auto inner) {
    for_each_butterfly(team, lines.count, lines.segments(radices), [=](int line, int segment) {
      constexpr int B = decltype(inner)::value;
      const Complex<Lanes>* from = lines.segment(radices, line, segment);
      Complex<Lanes> values[B];
      unrolled<B>([&](auto j) { values[j] = from[j * lines.point_stride]; });
      body(values, line, segment);
    });
  });
}

template <int B, class Lanes>
SWELL_INLINE void store_segment(const Complex<Lanes> (&values)[B], Complex<Lanes>* to, int stride) {
  unrolled<B>([&](auto j) { to[j * stride] = values[j]; });
}

enum class Toward { grid, sphere };

/// The inner pass or its adjoint; `to` may be `from`.
template <class Set, Toward Direction, class Lanes>
SWELL_KERNEL inline void inner_pass(Team team, Radices radices, Lines<Lanes> from,
                                    Lines<Lanes> to) {
  for_each_segment<Set>(team, radices, from, [=](auto& values, int line, int segment) {
    if constexpr (Direction == Toward::grid) {
      dft(values);
    } else {
      conjugate_dft(values);
    }
    store_segment(values, to.segment(radices, line, segment), to.point_stride);
  });
}

}  // namespace swell::linalg::sphere
