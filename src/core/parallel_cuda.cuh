// core/parallel.hpp on CUDA.
#pragma once

#include <cstring>

#include "core/cuda_device.cuh"

namespace swell {

class Team {
 public:
  __device__ Index index() const { return blockIdx.x; }
  /// This member's number, and how many there are.
  __device__ int rank() const { return threadIdx.x; }
  __device__ int size() const { return blockDim.x; }
  __device__ bool is_leader() const { return threadIdx.x == 0; }
  __device__ void sync() const { __syncthreads(); }

  /// The launch's scratch_bytes, undefined at first.
  template <class T>
  __device__ T* scratch() const {
    extern __shared__ __align__(16) std::byte shared_memory[];
    return reinterpret_cast<T*>(shared_memory);
  }

  /// Shares independent iterations i < n among the members.
  template <class I, class Body>
  __device__ __forceinline__ void for_each(I n, Body body) const {
    for (I i = rank(); i < n; i += size()) body(i);
    sync();
  }

  /// Folds one value per member with a commutative operation; all get the same result.
  template <class T, class Combine>
  __device__ T combine(T value, Combine combine) const {
    for (int distance = 16; distance > 0; distance /= 2) {
      value = combine(value, exchange(value, distance));
    }
    __shared__ __align__(16) std::byte storage[32 * sizeof(T)];
    auto* of_warp = reinterpret_cast<T*>(storage);
    if (rank() % 32 == 0) of_warp[rank() / 32] = value;
    sync();
    value = of_warp[0];
    for (int warp = 1; warp < size() / 32; ++warp) value = combine(value, of_warp[warp]);
    sync();
    return value;
  }

  /// Σ_{i<n} term(i), for every member.
  template <class T, class I, class Term>
  __device__ __forceinline__ T sum(I n, Term term) const {
    T partial{};
    for (I i = rank(); i < n; i += size()) partial = partial + term(i);
    return combine(partial, [](T a, T b) { return a + b; });
  }

 private:
  /// The value of the lane whose number differs from this one's in the bits of `mask`.
  template <class T>
  __device__ static T exchange(T value, int mask) {
    static_assert(sizeof(T) % sizeof(int) == 0);
    int words[sizeof(T) / sizeof(int)];
    memcpy(words, &value, sizeof(T));
    for (int& word : words) word = __shfl_xor_sync(~0U, word, mask);
    memcpy(&value, words, sizeof(T));
    return value;
  }
};

__device__ inline void atomic_add(double& total, double term) { atomicAdd(&total, term); }

namespace detail {

constexpr int loop_threads = 256;

/// A block takes blockDim.x elements from each of blockDim.y lines.
template <std::size_t Rank, class Body>
__global__ void __launch_bounds__(loop_threads)
    loop_kernel(std::array<Index, Rank> extents, Index lines, unsigned blocks_per_line, Body body) {
  const Index i = Index{blockIdx.x % blocks_per_line} * blockDim.x + threadIdx.x;
  const unsigned line = blockIdx.x / blocks_per_line * blockDim.y + threadIdx.y;
  if (i >= extents[0] || line >= lines) return;
  if constexpr (Rank == 1) {
    body(i);
  } else if constexpr (Rank == 2) {
    body(i, Index{line});
  } else {
    const auto n1 = static_cast<unsigned>(extents[1]);
    body(i, Index{line % n1}, Index{line / n1});
  }
}

template <int MaxThreads, class Body>
__global__ void __launch_bounds__(MaxThreads) team_kernel(Body body) {
  body(Team{});
}

}  // namespace detail

template <std::size_t Rank, class Body>
void parallel_for(const Executor& exec, std::array<Index, Rank> extents, Body body) {
  Index lines = 1;
  for (std::size_t axis = 1; axis < Rank; ++axis) lines *= extents[axis];
  if (lines * extents[0] == 0) return;
  unsigned width = detail::loop_threads;
  while (width / 2 >= extents[0]) width /= 2;
  const dim3 block{width, detail::loop_threads / width};
  const auto blocks_per_line = static_cast<unsigned>(ceil_div(extents[0], width));
  const auto blocks = static_cast<unsigned>(blocks_per_line * ceil_div(lines, block.y));
  detail::loop_kernel<<<blocks, block, 0, cuda(exec).stream()>>>(extents, lines, blocks_per_line,
                                                                 body);
  check(cudaGetLastError());
}

template <int MaxThreads = 256, class Body>
void for_each_team(const Executor& exec, TeamLaunch launch, Body body) {
  if (launch.teams == 0) return;
  const auto kernel = detail::team_kernel<MaxThreads, Body>;
  // More than 48 KB, static shared memory included, must be asked for.
  if (launch.scratch_bytes > 32 * 1024) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(launch.scratch_bytes)));
  }
  kernel<<<static_cast<unsigned>(launch.teams), launch.threads, launch.scratch_bytes,
           cuda(exec).stream()>>>(body);
  check(cudaGetLastError());
}

}  // namespace swell
