// Where work runs.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "core/view.hpp"

namespace swell {

class Device;

/// `exact` takes every array straight from the system, so that memory checkers see its bounds.
enum class Allocation { pooled, exact };

/// A handle to the CPU's cores or to one GPU; copies share the device. On a GPU, calls join one
/// queue (a CUDA stream) and return at once. On the CPU they return when they are done.
class Executor {
 public:
  static Executor cpu(Allocation allocation = Allocation::pooled);
  /// Throws DeviceError, with the reason, if there is no usable GPU. Takes CUDA's current one, or
  /// else number `card`, counting round those that are visible.
  static Executor gpu(Allocation allocation = Allocation::pooled, std::optional<int> card = {});

  Executor() = default;

  bool is_gpu() const { return memory_ == Memory::gpu; }
  Memory memory() const { return memory_; }
  Device& device() const { return *device_; }
  std::string name() const;

  /// Waits for the queue.
  void synchronize() const;

  void* allocate(std::size_t bytes) const;
  void deallocate(void* pointer) const;
  /// Between any two of host and device. Synchronise before reading a destination on the host.
  void copy(void* to, const void* from, std::size_t bytes) const;
  void zero(void* data, std::size_t bytes) const;

  /// Leaves what the pool holds but does not use to other processes and libraries.
  void release_idle_memory() const;
  /// What arrays could still take. On the host, this releases the idle memory to find out.
  std::size_t available_bytes() const;
  std::size_t peak_bytes() const;

 private:
  Executor(std::shared_ptr<Device> device, Memory memory)
      : device_{std::move(device)}, memory_{memory} {}

  std::shared_ptr<Device> device_;
  Memory memory_ = Memory::host;
};

/// Has all threads map fresh host memory, in huge pages. One thread that faults small pages in as
/// it goes takes several times longer than a copy from the GPU.
void map_pages(void* data, std::size_t bytes);

/// The threads that a CPU loop started here would get: 1 inside another parallel loop.
int cpu_threads();

}  // namespace swell
