// How a call reaches the GPU.
//
// Files with kernels are compiled twice: by the C++ compiler into libNAME.so, and by nvcc into its
// twin libNAME_cuda.so, which holds the same functions under the same names. A public function
// starts with
//
//   if (needs_twin(exec)) return gpu_twin<scale_rows<Real>>()(exec, matrix, factors);
//
// and all that it calls from there on is the twin's. The twin is loaded at that moment, so one
// installation starts on machines with and without CUDA.
#pragma once

#include "core/executor.hpp"

namespace swell {

/// The address of `symbol`, by default the name of `function`, in the twin of the library that
/// holds `function`. Throws DeviceError if the twin cannot be loaded.
void* find_in_twin(void* function, const char* symbol = nullptr);

/// The address of a symbol in a module that lies beside swell's libraries. Throws DeviceError if
/// that was not built or cannot be loaded.
void* find_in_module(const char* module, const char* symbol);

#ifdef __CUDACC__
static constexpr bool compiled_for_gpu = true;
#else
static constexpr bool compiled_for_gpu = false;
#endif

[[maybe_unused]] static bool needs_twin(const Executor& exec) {
  return !compiled_for_gpu && exec.is_gpu();
}

/// The GPU's version of a function with external linkage.
template <auto Function>
auto gpu_twin() {
  static const auto twin =
      reinterpret_cast<decltype(Function)>(find_in_twin(reinterpret_cast<void*>(Function)));
  return twin;
}

}  // namespace swell
