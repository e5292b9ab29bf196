#include "core/memory_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/error.hpp"

namespace swell {
namespace {

constexpr std::size_t alignment = 256;
constexpr std::size_t smallest_chunk = std::size_t{32} << 20;

std::size_t aligned(std::size_t bytes) { return (bytes + alignment - 1) / alignment * alignment; }

}  // namespace

MemoryPool::MemoryPool(std::function<void*(std::size_t)> acquire,
                       std::function<void(void*)> release, bool recycle)
    : acquire_{std::move(acquire)}, release_{std::move(release)}, recycle_{recycle} {}

MemoryPool::~MemoryPool() { release_idle_chunks(); }

void* MemoryPool::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  if (recycle_) bytes = aligned(bytes);
  const std::lock_guard lock{mutex_};
  auto found = best_fit(bytes);
  if (found == blocks_.end()) found = add_chunk(bytes);
  if (found == blocks_.end()) {
    throw DeviceError{fmt::format("out of memory: {:.2f} GB more is needed with {:.2f} GB in use",
                                  static_cast<double>(bytes) / 1e9,
                                  static_cast<double>(used_) / 1e9)};
  }
  auto& [address, block] = *found;
  if (block.bytes > bytes) {
    blocks_[address + bytes] = {.bytes = block.bytes - bytes, .starts_chunk = false, .free = true};
  }
  block.bytes = bytes;
  block.free = false;
  used_ += bytes;
  peak_ = std::max(peak_, used_);
  return address;
}

void MemoryPool::deallocate(void* pointer) {
  if (pointer == nullptr) return;
  const std::lock_guard lock{mutex_};
  const auto block = blocks_.find(static_cast<std::byte*>(pointer));
  block->second.free = true;
  used_ -= block->second.bytes;
  merge_with_next(block);
  if (!block->second.starts_chunk) merge_with_next(std::prev(block));
  if (!recycle_) release_idle_chunks();
}

void MemoryPool::reserve(std::size_t bytes) {
  const std::lock_guard lock{mutex_};
  if (!recycle_ || held_ >= bytes) return;
  release_idle_chunks();
  add_chunk(aligned(bytes - held_));
}

void MemoryPool::trim() {
  const std::lock_guard lock{mutex_};
  release_idle_chunks();
}

void MemoryPool::for_each_idle_block(const std::function<void(void*, std::size_t)>& visit) const {
  const std::lock_guard lock{mutex_};
  for (const auto& [address, block] : blocks_) {
    if (block.free) visit(address, block.bytes);
  }
}

std::size_t MemoryPool::idle_bytes() const {
  const std::lock_guard lock{mutex_};
  return held_ - used_;
}

std::size_t MemoryPool::peak_bytes() const {
  const std::lock_guard lock{mutex_};
  return peak_;
}

MemoryPool::Blocks::iterator MemoryPool::best_fit(std::size_t bytes) {
  auto best = blocks_.end();
  for (auto block = blocks_.begin(); block != blocks_.end(); ++block) {
    const bool fits = block->second.free && block->second.bytes >= bytes;
    if (fits && (best == blocks_.end() || block->second.bytes < best->second.bytes)) best = block;
  }
  return best;
}

MemoryPool::Blocks::iterator MemoryPool::add_chunk(std::size_t bytes) {
  if (recycle_) bytes = std::max(bytes, smallest_chunk);
  void* chunk = acquire_(bytes);
  if (chunk == nullptr) {
    release_idle_chunks();
    chunk = acquire_(bytes);
  }
  if (chunk == nullptr) return blocks_.end();
  held_ += bytes;
  const Block block{.bytes = bytes, .starts_chunk = true, .free = true};
  return blocks_.emplace(static_cast<std::byte*>(chunk), block).first;
}

void MemoryPool::merge_with_next(Blocks::iterator block) {
  const auto next = std::next(block);
  if (next == blocks_.end() || next->second.starts_chunk) return;
  if (block->second.free && next->second.free) {
    block->second.bytes += next->second.bytes;
    blocks_.erase(next);
  }
}

void MemoryPool::release_idle_chunks() {
  for (auto block = blocks_.begin(); block != blocks_.end();) {
    const auto next = std::next(block);
    const bool ends_chunk = next == blocks_.end() || next->second.starts_chunk;
    if (block->second.free && block->second.starts_chunk && ends_chunk) {
      release_(block->first);
      held_ -= block->second.bytes;
      blocks_.erase(block);
    }
    block = next;
  }
}

}  // namespace swell
