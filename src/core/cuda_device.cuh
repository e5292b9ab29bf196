// The GPU behind an Executor.
#pragma once

#include <cuda_runtime.h>

#include <map>
#include <memory>
#include <string>
#include <typeindex>

#include "core/device.hpp"
#include "core/error.hpp"
#include "core/executor.hpp"

namespace swell {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw DeviceError{std::string{"CUDA: "} + cudaGetErrorString(status)};
}

class CudaDevice final : public Device {
 public:
  CudaDevice(Allocation allocation, int card);
  ~CudaDevice() override;

  std::string name() const override { return properties_.name; }
  std::size_t identity() const override;
  std::size_t free_bytes() const override;
  MemoryPool& pool() override { return pool_; }
  void copy(void* to, const void* from, std::size_t bytes) override;
  std::shared_ptr<void> staging_memory(std::size_t bytes) override;
  void zero(void* data, std::size_t bytes) override;
  void synchronize() override;

  /// CUDA's current GPU is a setting of each thread, and this one may have been opened on another.
  void make_current() const { check(cudaSetDevice(card_)); }
  cudaStream_t stream() const { return stream_; }
  const cudaDeviceProp& properties() const { return properties_; }

  /// This device's one object of a type such as a cuBLAS handle, made from the stream on first use.
  template <class Handle>
  Handle& handle() {
    auto& slot = handles_[typeid(Handle)];
    if (!slot) slot = std::make_shared<Handle>(stream_);
    return *static_cast<Handle*>(slot.get());
  }

 private:
  int card_;
  MemoryPool pool_;
  cudaDeviceProp properties_{};
  cudaStream_t stream_{};
  std::map<std::type_index, std::shared_ptr<void>> handles_;
};

inline CudaDevice& cuda(const Executor& exec) {
  if (!exec.is_gpu()) throw std::logic_error{"GPU code was called with a CPU executor"};
  auto& device = static_cast<CudaDevice&>(exec.device());
  device.make_current();
  return device;
}

}  // namespace swell
