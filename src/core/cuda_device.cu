#include "core/cuda_device.cuh"

#include <functional>
#include <string_view>

namespace swell {
namespace {

void* allocate_or_null(int card, std::size_t bytes) {
  check(cudaSetDevice(card));
  void* pointer = nullptr;
  if (cudaMalloc(&pointer, bytes) == cudaSuccess) return pointer;
  cudaGetLastError();  // The pool deals with it; do not let the next launch report it.
  return nullptr;
}

__global__ void empty_kernel() {}

}  // namespace

CudaDevice::CudaDevice(Allocation allocation, int card)
    : card_{card},
      pool_{std::bind_front(allocate_or_null, card), cudaFree, allocation == Allocation::pooled} {
  make_current();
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

std::size_t CudaDevice::identity() const {
  return std::hash<std::string_view>{}({properties_.uuid.bytes, sizeof(properties_.uuid)});
}

std::size_t CudaDevice::free_bytes() const {
  make_current();
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

void CudaDevice::copy(void* to, const void* from, std::size_t bytes) {
  make_current();
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
}

std::shared_ptr<void> CudaDevice::staging_memory(std::size_t bytes) {
  make_current();
  void* pages = nullptr;
  check(cudaMallocHost(&pages, bytes));
  return {pages, cudaFreeHost};
}

void CudaDevice::zero(void* data, std::size_t bytes) {
  make_current();
  check(cudaMemsetAsync(data, 0, bytes, stream_));
}

void CudaDevice::synchronize() { check(cudaStreamSynchronize(stream_)); }

extern "C" Device* swell_open_cuda_device(Allocation allocation, const std::optional<int>& card) {
  int current = 0;
  int count = 0;
  check(cudaGetDevice(&current));
  check(cudaGetDeviceCount(&count));
  return new CudaDevice{allocation, card ? *card % count : current};
}

}  // namespace swell
