// cuSOLVER on an executor's stream.
#pragma once

#include <cusolverDn.h>

#include <string>

#include "core/cuda_device.cuh"

namespace swell {

inline void check(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS) {
    throw DeviceError{"cuSOLVER: status " + std::to_string(status)};
  }
}

}  // namespace swell

namespace swell::linalg {

class CusolverHandle {
 public:
  explicit CusolverHandle(cudaStream_t stream) {
    check(cusolverDnCreate(&handle_));
    check(cusolverDnSetStream(handle_, stream));
  }
  CusolverHandle(const CusolverHandle&) = delete;
  CusolverHandle& operator=(const CusolverHandle&) = delete;
  ~CusolverHandle() { cusolverDnDestroy(handle_); }

  cusolverDnHandle_t get() const { return handle_; }

 private:
  cusolverDnHandle_t handle_{};
};

inline cusolverDnHandle_t cusolver(const Executor& exec) {
  return cuda(exec).handle<CusolverHandle>().get();
}

}  // namespace swell::linalg
