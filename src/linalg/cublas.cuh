// cuBLAS on an executor's stream.
#pragma once

#include <cublas_v2.h>

#include <string>
#include <type_traits>

#include "core/complex.hpp"
#include "core/cuda_device.cuh"

namespace swell {

inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw DeviceError{std::string{"cuBLAS: "} + cublasGetStatusString(status)};
  }
}

}  // namespace swell

namespace swell::linalg {

class CublasHandle {
 public:
  explicit CublasHandle(cudaStream_t stream) {
    check(cublasCreate(&handle_));
    check(cublasSetStream(handle_, stream));
  }
  CublasHandle(const CublasHandle&) = delete;
  CublasHandle& operator=(const CublasHandle&) = delete;
  ~CublasHandle() { cublasDestroy(handle_); }

  cublasHandle_t get() const { return handle_; }

 private:
  cublasHandle_t handle_{};
};

inline cublasHandle_t cublas(const Executor& exec) {
  return cuda(exec).handle<CublasHandle>().get();
}

/// CUDA's name for a scalar type.
template <class T>
inline constexpr cudaDataType cuda_type = std::is_same_v<RealOf<T>, float>
                                              ? (is_complex<T> ? CUDA_C_32F : CUDA_R_32F)
                                              : (is_complex<T> ? CUDA_C_64F : CUDA_R_64F);

template <class T>
cublasComputeType_t compute_type(bool allow_tf32) {
  if (std::is_same_v<RealOf<T>, double>) return CUBLAS_COMPUTE_64F;
  return allow_tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

}  // namespace swell::linalg
