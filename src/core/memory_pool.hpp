// Recycles device memory: cudaMalloc and cudaFree stall the GPU, and fresh host pages fault.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>

namespace swell {

/// Carves best-fitting blocks out of chunks that it gets from `acquire`, and merges neighbouring
/// free blocks. A block may be handed out again at once, because a device runs one queue in order.
class MemoryPool {
 public:
  /// `acquire` returns null when the device is full. Without `recycle`, every block is a chunk of
  /// its own, so that memory checkers see its bounds.
  MemoryPool(std::function<void*(std::size_t)> acquire, std::function<void(void*)> release,
             bool recycle);
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool();

  void* allocate(std::size_t bytes);
  void deallocate(void* pointer);

  /// Grows to `bytes` in all, by a single chunk, if the device has the room. Blocks merge only
  /// within a chunk, so a pool that has grown block by block needs far more than its peak.
  void reserve(std::size_t bytes);
  /// Gives back the chunks that are not in use.
  void trim();
  /// Calls visit(start, bytes) for each block that is held but not in use.
  void for_each_idle_block(const std::function<void(void*, std::size_t)>& visit) const;

  /// Held but not in use.
  std::size_t idle_bytes() const;
  /// The most that was ever in use at once.
  std::size_t peak_bytes() const;

 private:
  struct Block {
    std::size_t bytes;
    bool starts_chunk;
    bool free;
  };
  using Blocks = std::map<std::byte*, Block>;

  /// Both return the end if they fail.
  Blocks::iterator best_fit(std::size_t bytes);
  Blocks::iterator add_chunk(std::size_t bytes);
  void merge_with_next(Blocks::iterator block);
  void release_idle_chunks();

  std::function<void*(std::size_t)> acquire_;
  std::function<void(void*)> release_;
  bool recycle_;
  mutable std::mutex mutex_;
  Blocks blocks_;
  std::size_t held_ = 0;
  std::size_t used_ = 0;
  std::size_t peak_ = 0;
};

}  // namespace swell
