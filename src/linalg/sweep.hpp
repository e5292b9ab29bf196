// The one kernel behind the scalings and vector operations: a pass over a batch of vectors that
// updates them, sums over them, or both. Only KERNELS files include this.
#pragma once

#include <algorithm>
#include <type_traits>

#include "core/parallel.hpp"

namespace swell::linalg::detail {

struct NoSum {
  SWELL_INLINE friend NoSum operator+(NoSum /*a*/, NoSum /*b*/) { return {}; }
};

/// Elements that a team member reads before it writes any. On the GPU this keeps enough loads in
/// flight to saturate the memory; on the CPU it lets the compiler vectorise.
template <class Element>
inline constexpr int sweep_depth = sizeof(Element) <= 4 ? 8 : 4;

/// One team's range of elements of one vector.
template <int Depth>
struct Stretch {
  Team team;
  Index first, last;
  Index column, matrix;

  /// This stretch's vector in a batch.
  template <class Batch>
  SWELL_KERNEL auto* of(const Batch& batch) const {
    return batch.data() + column * batch.stride(1) + matrix * batch.stride(2);
  }

  /// A warp takes Depth runs of 32 elements in a row, so their addresses differ by constants.
  static constexpr Index step = compiled_for_gpu ? 32 : 1;

  /// Calls body(i, count) for groups i, i + step, … that cover this member's elements. The count
  /// is a compile-time constant: Depth, or 1 at the end.
  template <class Body>
  SWELL_KERNEL void for_each_group(Body body) const {
    Index i = first + team.rank() / step * step * Depth + team.rank() % step;
    for (; i + (Depth - 1) * step < last; i += Index{Depth} * team.size()) {
      body(i, std::integral_constant<int, Depth>{});
    }
    for (; i < last; i += step) body(i, std::integral_constant<int, 1>{});
  }

  /// This member's share of Σ_i finish(i, read(i)). Only `finish` may write.
  template <class Sum, class Read, class Finish>
  SWELL_KERNEL Sum run(Read read, Finish finish) const {
    constexpr int lanes = compiled_for_gpu ? 1 : Depth;
    Sum partial[lanes]{};
    for_each_group([&](Index i, auto count) {
      decltype(read(i)) values[Depth];
      for (int k = 0; k < count.value; ++k) values[k] = read(i + k * step);
      for (int k = 0; k < count.value; ++k) {
        partial[k % lanes] = partial[k % lanes] + finish(i + k * step, values[k]);
      }
    });
    for (int lane = 1; lane < lanes; ++lane) partial[0] = partial[0] + partial[lane];
    return partial[0];
  }

  /// out[i] ← value(i)
  template <class T, class Value>
  SWELL_KERNEL void update(T* out, Value value) const {
    run<NoSum>(value, [=](Index i, T element) {
      out[i] = element;
      return NoSum{};
    });
  }

  /// This member's share of Σ_i term(i).
  template <class Term>
  SWELL_KERNEL auto sum(Term term) const {
    using Sum = decltype(term(first));
    return run<Sum>(term, [](Index /*i*/, Sum value) { return value; });
  }
};

template <int Depth, class Sum, class Body>
struct SweepKernel {
  Index length, stretch_length;
  unsigned parts, columns, vectors;
  /// (part, column, matrix)
  BatchView<Sum> sums;
  Body body;

  SWELL_KERNEL void operator()(Team team) const {
    // A few vectors advance side by side, so that operands which they share stay in the cache.
    const auto index = static_cast<unsigned>(team.index());
    const bool side_by_side = vectors <= 64;
    const unsigned part = side_by_side ? index / vectors : index % parts;
    const unsigned vector = side_by_side ? index % vectors : index / parts;
    const Index first = part * stretch_length;
    const Stretch<Depth> stretch{team, first, std::min(first + stretch_length, length),
                                 vector % columns, vector / columns};
    if constexpr (std::is_same_v<Sum, NoSum>) {
      body(stretch);
    } else {
      const Sum sum = team.combine(body(stretch), [](Sum a, Sum b) { return a + b; });
      if (team.is_leader()) sums(Index{part}, stretch.column, stretch.matrix) = sum;
    }
  }
};

/// How vectors of some length are cut into stretches. It fixes the order of additions.
struct SweepPlan {
  int threads;
  Index stretch_length;
  Index parts;
};

static inline SweepPlan plan_sweep(Index length, int depth, Index most_parts) {
  const Index threads = std::clamp<Index>(round_up(ceil_div(length, depth), 32), 32, 256);
  const Index granule = compiled_for_gpu ? threads * depth : 4096;
  const Index stretch = round_up(std::max<Index>(ceil_div(length, most_parts), 1), granule);
  return {static_cast<int>(threads), stretch, std::max<Index>(ceil_div(length, stretch), 1)};
}

template <int Depth, class Sum, class Body>
void launch_sweep(const Executor& exec, Extents<3> extents, SweepPlan plan, BatchView<Sum> sums,
                  Body body) {
  const Index vectors = extents[1] * extents[2];
  const SweepKernel<Depth, Sum, Body> kernel{extents[0],
                                             plan.stretch_length,
                                             static_cast<unsigned>(plan.parts),
                                             static_cast<unsigned>(extents[1]),
                                             static_cast<unsigned>(vectors),
                                             sums,
                                             body};
  for_each_team(exec, {.teams = plan.parts * vectors, .threads = plan.threads}, kernel);
}

/// Calls body(Stretch<Depth>) until every (element, column, matrix) has been covered.
template <int Depth, class Body>
void sweep(const Executor& exec, Extents<3> extents, Body body) {
  if (extents[0] == 0) return;
  launch_sweep<Depth>(exec, extents, plan_sweep(extents[0], Depth, extents[0]), BatchView<NoSum>{},
                      body);
}

template <class Sum>
void add_parts(const Executor& exec, BatchView<const Sum> parts, MatrixView<Sum> sums) {
  const int threads = parts.extent(0) <= 128 ? 32 : 256;
  for_each_team(exec, {.teams = sums.size(), .threads = threads}, [=] SWELL_KERNEL(Team team) {
    const Index column = team.index() % sums.extent(0);
    const Index matrix = team.index() / sums.extent(0);
    const Sum sum =
        team.sum<Sum>(parts.extent(0), [&](Index part) { return parts(part, column, matrix); });
    if (team.is_leader()) sums(column, matrix) = sum;
  });
}

/// The same, adding up what the body returns for each vector into sums(column, matrix).
template <int Depth, class Sum, class Body>
void sweep_and_sum(const Executor& exec, Index length, MatrixView<Sum> sums, Body body) {
  if (sums.size() == 0) return;
  const Extents<3> extents{length, sums.extent(0), sums.extent(1)};
  const Index teams_wanted = compiled_for_gpu ? 8192 : 256;
  const SweepPlan plan = plan_sweep(length, Depth, ceil_div(teams_wanted, sums.size()));
  Array<Sum, 3> storage;
  BatchView<Sum> parts{sums.data(), extents, {1, 1, sums.stride(1)}, sums.memory()};
  if (plan.parts > 1) {
    storage = Array<Sum, 3>{exec, {plan.parts, extents[1], extents[2]}};
    parts = storage.view();
  }
  launch_sweep<Depth>(exec, extents, plan, parts, body);
  if (plan.parts > 1) add_parts<Sum>(exec, parts, sums);
}

}  // namespace swell::linalg::detail
