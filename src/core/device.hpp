// What a back end provides to an Executor.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "core/memory_pool.hpp"

namespace swell {

class Device {
 public:
  virtual ~Device() = default;

  virtual std::string name() const = 0;
  /// The same for the processes of one machine that share this device's memory.
  virtual std::size_t identity() const = 0;
  /// Memory that the device could still give to the pool.
  virtual std::size_t free_bytes() const = 0;
  virtual MemoryPool& pool() = 0;

  /// Between any two of host and device, in queue order. A host source may be reused on return.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// Host memory that the device reaches at full speed. It is the exception: a copy from it reads
  /// it only when its turn comes.
  virtual std::shared_ptr<void> staging_memory(std::size_t bytes) = 0;
  virtual void zero(void* data, std::size_t bytes) = 0;
  virtual void synchronize() = 0;
};

}  // namespace swell
