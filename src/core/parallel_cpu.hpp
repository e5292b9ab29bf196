// core/parallel.hpp on OpenMP.
#pragma once

#include <algorithm>
#include <stdexcept>

#include "core/array.hpp"

namespace swell {

/// The CPU's team has one member. See parallel_cuda.cuh for what each function promises.
class Team {
 public:
  Team(Index index, std::byte* scratch) : index_{index}, scratch_{scratch} {}

  Index index() const { return index_; }
  static constexpr int rank() { return 0; }
  static constexpr int size() { return 1; }
  static constexpr bool is_leader() { return true; }
  static void sync() {}

  template <class T>
  T* scratch() const {
    return reinterpret_cast<T*>(scratch_);
  }

  template <class I, class Body>
  void for_each(I n, Body body) const {
#pragma GCC ivdep
    for (I i = 0; i < n; ++i) body(i);
  }

  template <class T, class Combine>
  T combine(T value, Combine /*combine*/) const {
    return value;
  }

  template <class T, class I, class Term>
  T sum(I n, Term term) const {
    // Independent partial sums hide the latency of the addition and let the compiler vectorise.
    constexpr int lanes = 4;
    T partial[lanes]{};
    I i = 0;
    for (; i + lanes <= n; i += lanes) {
      for (int lane = 0; lane < lanes; ++lane) partial[lane] = partial[lane] + term(i + lane);
    }
    for (; i < n; ++i) partial[0] = partial[0] + term(i);
    return (partial[0] + partial[1]) + (partial[2] + partial[3]);
  }

 private:
  Index index_;
  std::byte* scratch_;
};

inline void atomic_add(double& total, double term) {
#pragma omp atomic
  total += term;
}

namespace detail {
inline void require_cpu(const Executor& exec) {
  if (exec.is_gpu()) throw std::logic_error{"a CPU kernel was called with a GPU executor"};
}
}  // namespace detail

template <std::size_t Rank, class Body>
void parallel_for(const Executor& exec, std::array<Index, Rank> extents, Body body) {
  detail::require_cpu(exec);
  constexpr Index run_length = 1024;
  const Index runs_per_line = ceil_div(extents[0], run_length);
  Index lines = 1;
  for (std::size_t axis = 1; axis < Rank; ++axis) lines *= extents[axis];

#pragma omp parallel for firstprivate(body) if (lines * extents[0] > run_length)
  for (Index run = 0; run < runs_per_line * lines; ++run) {
    [[maybe_unused]] const Index line = run / runs_per_line;
    const Index first = run % runs_per_line * run_length;
    const Index last = std::min(first + run_length, extents[0]);
#pragma GCC ivdep
    for (Index i = first; i < last; ++i) {
      if constexpr (Rank == 1) {
        body(i);
      } else if constexpr (Rank == 2) {
        body(i, line);
      } else {
        body(i, line % extents[1], line / extents[1]);
      }
    }
  }
}

template <int MaxThreads = 256, class Body>
void for_each_team(const Executor& exec, TeamLaunch launch, Body body) {
  detail::require_cpu(exec);
  const Index workers = std::min<Index>(cpu_threads(), launch.teams);
  if (workers == 0) return;
  const Index scratch_bytes = round_up(static_cast<Index>(launch.scratch_bytes), 256);
  Array<std::byte> scratch{exec, {scratch_bytes * workers}};
#pragma omp parallel for firstprivate(body) if (workers > 1)
  for (Index worker = 0; worker < workers; ++worker) {
    for (Index team = worker; team < launch.teams; team += workers) {
      body(Team{team, scratch.data() + worker * scratch_bytes});
    }
  }
}

}  // namespace swell
