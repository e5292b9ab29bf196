// Loops and sums whose body is written once, as a SWELL_KERNEL lambda, for both devices.
// Only files listed under KERNELS in their CMakeLists.txt include this.
//
//   parallel_for(exec, n, [=] SWELL_KERNEL(Index i) { … });
//   parallel_for(exec, matrix.extents(), [=] SWELL_KERNEL(Index row, Index column) { … });
//   const Vec3 total = sum_over<Vec3>(exec, n, [=] SWELL_KERNEL(Index i) { return …; });
//   for_each_team(exec, {.teams = n}, [=] SWELL_KERNEL(Team team) { … });
//
// A team is a thread block on the GPU and one thread on the CPU. Every member runs the body, and
// shares out loops with team.for_each and team.sum, which end with a barrier.
//
// A body captures views by value, never `this`. nvcc wants it in a function that is neither a
// constructor, private nor of deduced return type, and not directly inside a generic lambda.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/array.hpp"
#include "core/error.hpp"
#include "core/gpu_twin.hpp"

namespace swell {

struct TeamLaunch {
  Index teams = 0;
  /// Members on the GPU: a multiple of 32, at most the MaxThreads of for_each_team.
  int threads = 256;
  /// Of team.scratch(), which is shared memory on the GPU.
  std::size_t scratch_bytes = 0;
};

}  // namespace swell

#ifdef __CUDACC__
#include "core/parallel_cuda.cuh"
#else
#include "core/parallel_cpu.hpp"
#endif

namespace swell {

template <class Body>
void parallel_for(const Executor& exec, Index n, Body body) {
  parallel_for(exec, Extents<1>{n}, body);
}

template <class Body>
void parallel_for(const Executor& exec, Index n0, Index n1, Body body) {
  parallel_for(exec, Extents<2>{n0, n1}, body);
}

template <class Body>
void parallel_for(const Executor& exec, Index n0, Index n1, Index n2, Body body) {
  parallel_for(exec, Extents<3>{n0, n1, n2}, body);
}

namespace detail {

/// One team's share of Σ_i term(i, j).
template <class T, class Term>
struct PartialSum {
  Index n;
  MatrixView<T> parts;
  Term term;

  SWELL_KERNEL void operator()(Team team) const {
    const Index part = team.index() % parts.extent(0);
    const Index j = team.index() / parts.extent(0);
    const Index first = n * part / parts.extent(0);
    const Index count = n * (part + 1) / parts.extent(0) - first;
    const T sum = team.sum<T>(count, [&](Index i) { return term(first + i, j); });
    if (team.is_leader()) parts(part, j) = sum;
  }
};

template <class T>
struct Element {
  MatrixView<const T> matrix;
  SWELL_KERNEL T operator()(Index i, Index j) const { return matrix(i, j); }
};

template <class T, class Term>
struct SingleSum {
  Term term;
  SWELL_KERNEL T operator()(Index i, Index /*j*/) const { return term(i); }
};

}  // namespace detail

/// sums[j] = Σ_{i<n} term(i, j), for any T that adds. The order of additions is fixed.
template <class T, class Term>
void sum_each(const Executor& exec, Index n, VectorView<T> sums, Term term) {
  const Index count = sums.size();
  if (count == 0) return;
  const Index teams_wanted = compiled_for_gpu ? 1024 : 64;
  const Index n_parts = std::clamp<Index>(n / 2048, 1, ceil_div(teams_wanted, count));
  const auto whole = sums.reshaped(1, count);
  if (n_parts == 1) {
    return for_each_team(exec, {.teams = count}, detail::PartialSum<T, Term>{n, whole, term});
  }
  Array<T, 2> parts{exec, {n_parts, count}};
  for_each_team(exec, {.teams = parts.size()}, detail::PartialSum<T, Term>{n, parts.view(), term});
  for_each_team(exec, {.teams = count},
                detail::PartialSum<T, detail::Element<T>>{n_parts, whole, {parts.view()}});
}

/// Σ_{i<n} term(i), on the host. It waits for the queue.
template <class T, class Term>
T sum_over(const Executor& exec, Index n, Term term) {
  Array<T> sum{exec, {1}};
  sum_each(exec, n, sum.view(), detail::SingleSum<T, Term>{term});
  return to_host(sum)[0];
}

}  // namespace swell
