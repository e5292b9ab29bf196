// A level below core/parallel.hpp's team, for kernels that give each column of a matrix to a few
// threads. Only files listed under KERNELS include this.
#pragma once

#include <cstring>

#include "core/parallel.hpp"

namespace swell::linalg::detail {

/// Width neighbouring lanes of a warp on the GPU, and the team's one member on the CPU. The squads
/// of a warp must all make the same sequence of barriers and reductions, over ranges that may
/// differ.
template <int Width>
class Squad {
 public:
  static constexpr int size = compiled_for_gpu ? Width : 1;

  /// An idle squad runs no iterations and has no leader.
  SWELL_KERNEL Squad(Team team, bool idle) : rank_{team.rank() % size}, idle_{idle} {}

  SWELL_KERNEL bool is_leader() const { return rank_ == 0 && !idle_; }

  /// Shares the independent iterations first ≤ i < last.
  template <class Body>
  SWELL_KERNEL void share(int first, int last, Body body) const {
    if (idle_) last = first;
#ifdef __CUDACC__
#pragma unroll 2
#else
#pragma GCC ivdep
#endif
    for (int i = first + rank_; i < last; i += size) body(i);
  }

  /// `share`, and then a barrier.
  template <class Body>
  SWELL_KERNEL void for_each(int first, int last, Body body) const {
    share(first, last, body);
    sync();
  }

  /// This lane's part of folding first ≤ i < last into `total` by total = step(total, i).
  template <class T, class Step>
  SWELL_KERNEL T fold(int first, int last, T total, Step step) const {
    if (idle_) last = first;
#ifdef __CUDACC__
#pragma unroll 2
#endif
    for (int i = first + rank_; i < last; i += size) total = step(total, i);
    return total;
  }

  /// Folds one value per lane with a commutative operation; all get the same result.
  template <class T, class Combine>
  SWELL_KERNEL T combine(T value, [[maybe_unused]] Combine combine) const {
#ifdef __CUDACC__
#pragma unroll
    for (int distance = size / 2; distance > 0; distance /= 2) {
      int words[sizeof(T) / sizeof(int)];
      memcpy(words, &value, sizeof(T));
      for (int& word : words) word = __shfl_xor_sync(~0U, word, distance);
      T other;
      memcpy(&other, words, sizeof(T));
      value = combine(value, other);
    }
#endif
    return value;
  }

  /// The sum of one value per lane.
  template <class T>
  SWELL_KERNEL T total(T value) const {
    return combine(value, [](T a, T b) { return a + b; });
  }

  /// Σ term(i) over first ≤ i < last, for every lane.
  template <class T, class Term>
  SWELL_KERNEL T sum(int first, int last, Term term) const {
#ifdef __CUDACC__
    return total(fold(first, last, T{}, [&](T sum, int i) { return sum + term(i); }));
#else
    return Team{0, nullptr}.sum<T>(last - first, [&](int i) { return term(first + i); });
#endif
  }

  SWELL_KERNEL static void sync() {
#ifdef __CUDACC__
    __syncwarp();
#endif
  }

 private:
  int rank_;
  bool idle_;
};

using Warp = Squad<32>;

/// Calls body(j, squad) for first ≤ j < last, and ends with the team's barrier.
template <int Width, class Body>
SWELL_KERNEL void for_each_squad(Team team, int first, int last, Body body) {
  constexpr int squads_per_warp = Warp::size / Squad<Width>::size;
  const int squad = team.rank() / Squad<Width>::size;
  for (int j = first + squad; j - squad % squads_per_warp < last;
       j += team.size() / Squad<Width>::size) {
    body(j < last ? j : last - 1, Squad<Width>{team, j >= last});
  }
  team.sync();
}

/// Calls body(warp) on the team's first warp, and ends with the team's barrier.
template <class Body>
SWELL_KERNEL void on_first_warp(Team team, Body body) {
  if (team.rank() < Warp::size) body(Warp{team, false});
  team.sync();
}

/// About as many threads as a large GPU keeps running at once, at 64 registers each.
inline constexpr Index resident_threads = 131072;

/// The whole warps that hold `wanted` threads, or `most` threads if that is fewer.
inline int team_threads(Index wanted, Index most) {
  return static_cast<int>(std::clamp<Index>(round_up(wanted, 32), 32, most));
}

/// The scratch memory that a team may ask for. The CPU's is a share of its second-level cache.
[[maybe_unused]] static std::size_t scratch_limit([[maybe_unused]] const Executor& exec) {
#ifdef __CUDACC__
  constexpr std::size_t kept_for_reductions = 1024;
  return cuda(exec).properties().sharedMemPerBlockOptin - kept_for_reductions;
#else
  return std::size_t{226} << 10;
#endif
}

}  // namespace swell::linalg::detail
