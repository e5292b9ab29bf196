#include "core/cuda_device.cuh"

namespace swell {
namespace {

void* allocate_or_null(std::size_t bytes) {
  void* pointer = nullptr;
  if (cudaMalloc(&pointer, bytes) == cudaSuccess) return pointer;
  cudaGetLastError();  // The pool deals with it; do not let the next launch report it.
  return nullptr;
}

__global__ void empty_kernel() {}

}  // namespace

CudaDevice::CudaDevice(Allocation allocation)
    : pool_{allocate_or_null, cudaFree, allocation == Allocation::pooled} {
  int card = 0;
  check(cudaGetDevice(&card));
  check(cudaGetDeviceProperties(&properties_, card));
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, empty_kernel);
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction) {
    throw DeviceError{"this build has no kernels for the " + name() +
                      "; configure with -DCMAKE_CUDA_ARCHITECTURES=" +
                      std::to_string(10 * properties_.major + properties_.minor)};
  }
  check(status);
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
}

CudaDevice::~CudaDevice() {
  handles_.clear();
  cudaStreamDestroy(stream_);
}

std::size_t CudaDevice::free_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

void CudaDevice::copy(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
}

void CudaDevice::zero(void* data, std::size_t bytes) {
  check(cudaMemsetAsync(data, 0, bytes, stream_));
}

void CudaDevice::synchronize() { check(cudaStreamSynchronize(stream_)); }

extern "C" Device* swell_open_cuda_device(Allocation allocation) {
  return new CudaDevice{allocation};
}

}  // namespace swell
