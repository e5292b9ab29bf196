// The frame of linalg_bench. Each file in this folder registers a family of kernels:
//
//   const Family family{"inverse", Memory::gpu, [](const Executor& exec) {
//     report({.kernel = "inverse", .size = "32 × 4096", .seconds = measure(exec, ours),
//             .peer = "cuBLAS", .peer_seconds = measure(exec, theirs)});
//   }};
//
// Peers that need CUDA go in .cu files; SWELL_HAS_CUDA says whether those are built.
#pragma once

#include <functional>
#include <string>

#include "core/array.hpp"
#include "core/complex.hpp"

namespace swell::bench {

/// Constructing one registers `run`, for one device or for both.
struct Family {
  Family(const char* name, void (*run)(const Executor&));
  Family(const char* name, Memory device, void (*run)(const Executor&));
};

/// The median time of one call of `work`, queued work included, after a warm-up. `prepare`, if
/// given, restores the input before each call and is not timed.
double measure(const Executor& exec, const std::function<void()>& work,
               const std::function<void()>& prepare = {});

struct Row {
  std::string kernel;
  std::string size;
  double seconds = 0;
  /// Moved or done by one call. The rate column shows whichever is given.
  double bytes = 0;
  double flops = 0;
  std::string peer;
  double peer_seconds = 0;
};

/// Prints a row of the Markdown table.
void report(const Row& row);

/// "real FP32" … "complex FP64"
template <class T>
std::string type_name() {
  return std::string{is_complex<T> ? "complex" : "real"} +
         (sizeof(RealOf<T>) == 4 ? " FP32" : " FP64");
}

/// "2300 × 24 × 240"
std::string times(std::initializer_list<Index> extents);

/// Numbers uniform in [−1, 1], which repeat after about a million.
void fill_random(const Executor& exec, VectorView<float> values);
void fill_random(const Executor& exec, VectorView<double> values);

template <class T, int Rank = 1>
Array<T, Rank> random_array(const Executor& exec, Extents<Rank> extents) {
  Array<T, Rank> array{exec, extents};
  fill_random(exec, array.view().flat().template as<RealOf<T>>());
  return array;
}

}  // namespace swell::bench
