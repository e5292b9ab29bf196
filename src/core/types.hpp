// The vocabulary that host code and kernels share.
#pragma once

#include <array>
#include <cstddef>
#include <numbers>
#include <vector>

#ifdef __CUDACC__
/// Marks a lambda that parallel_for or its relatives run.
#define SWELL_KERNEL __device__
/// Marks a function that kernels may call.
#define SWELL_INLINE __host__ __device__ __forceinline__
#else
#define SWELL_KERNEL
#define SWELL_INLINE inline
#endif

namespace swell {

using Index = std::ptrdiff_t;

/// The lengths of an array or a loop nest, fastest index first.
template <int Rank>
using Extents = std::array<Index, Rank>;

/// The indices first, …, first + count − 1.
struct Range {
  Index first = 0;
  Index count = 0;
};

/// The part of a range that lies below `end`.
constexpr Range clipped(Range range, Index end) {
  const Index first = range.first < end ? range.first : end;
  return {first, range.count < end - first ? range.count : end - first};
}

/// A range, cut into pieces of at most `step` indices.
inline std::vector<Range> pieces(Range range, Index step) {
  std::vector<Range> all;
  const Index end = range.first + range.count;
  for (Index first = range.first; first < end; first += step) {
    all.push_back(clipped({first, step}, end));
  }
  return all;
}

inline constexpr double pi = std::numbers::pi;

template <class T>
SWELL_INLINE constexpr T square(T x) {
  return x * x;
}

SWELL_INLINE constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

SWELL_INLINE constexpr Index round_up(Index a, Index multiple) {
  return ceil_div(a, multiple) * multiple;
}

}  // namespace swell
