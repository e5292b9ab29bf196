#include "core/executor.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "core/device.hpp"
#include "core/gpu_twin.hpp"

namespace swell {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

void* allocate_pages(std::size_t bytes) {
  void* pages = nullptr;
  if (posix_memalign(&pages, bytes < huge_page ? 256 : huge_page, bytes) != 0) return nullptr;
  // GEMMs on long columns miss the TLB with small pages.
  if (bytes >= huge_page) madvise(pages, bytes, MADV_HUGEPAGE);
  return pages;
}

void discard_pages(void* data, std::size_t bytes) {
  if (std::align(huge_page, huge_page, data, bytes) == nullptr) return;
  madvise(data, bytes / huge_page * huge_page, MADV_DONTNEED);
}

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(Allocation allocation)
      : pool_{allocate_pages, std::free, allocation == Allocation::pooled} {}

  std::string name() const override { return fmt::format("CPU, {} threads", cpu_threads()); }
  std::size_t identity() const override { return 0; }

  /// The kernel's estimate, which counts the page cache as free, within the container's limit.
  std::size_t free_bytes() const override {
    std::size_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    std::ifstream meminfo{"/proc/meminfo"};
    for (std::string word; meminfo >> word;) {
      if (std::size_t kib = 0; word == "MemAvailable:" && meminfo >> kib) bytes = kib << 10;
    }
    std::ifstream container{"/sys/fs/cgroup/memory.max"};
    if (std::size_t limit = 0; container >> limit) bytes = std::min(bytes, limit);
    return bytes;
  }

  MemoryPool& pool() override { return pool_; }
  void copy(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  std::shared_ptr<void> staging_memory(std::size_t bytes) override {
    return {std::malloc(bytes), std::free};
  }
  void zero(void* data, std::size_t bytes) override { std::memset(data, 0, bytes); }
  void synchronize() override {}

 private:
  MemoryPool pool_;
};

}  // namespace

Executor Executor::cpu(Allocation allocation) {
  return {std::make_shared<CpuDevice>(allocation), Memory::host};
}

Executor Executor::gpu(Allocation allocation, std::optional<int> card) {
  using Open = Device* (*)(Allocation, const std::optional<int>&);
  const auto open = reinterpret_cast<Open>(
      find_in_twin(reinterpret_cast<void*>(&cpu_threads), "swell_open_cuda_device"));
  return {std::shared_ptr<Device>{open(allocation, card)}, Memory::gpu};
}

std::string Executor::name() const { return device_->name(); }

void Executor::synchronize() const { device_->synchronize(); }

void* Executor::allocate(std::size_t bytes) const { return device_->pool().allocate(bytes); }

void Executor::deallocate(void* pointer) const { device_->pool().deallocate(pointer); }

void Executor::copy(void* to, const void* from, std::size_t bytes) const {
  if (bytes > 0) device_->copy(to, from, bytes);
}

void Executor::zero(void* data, std::size_t bytes) const {
  if (bytes > 0) device_->zero(data, bytes);
}

void Executor::release_idle_memory() const {
  device_->pool().trim();
  if (!is_gpu()) device_->pool().for_each_idle_block(discard_pages);
}

std::size_t Executor::available_bytes() const {
  if (is_gpu()) return device_->free_bytes() + device_->pool().idle_bytes();
  // Idle pages that were never touched would count twice, as the host takes them for free.
  release_idle_memory();
  return device_->free_bytes();
}

std::size_t Executor::peak_bytes() const { return device_->pool().peak_bytes(); }

void map_pages(void* data, std::size_t bytes) {
  if (bytes < 2 * huge_page) return;
  std::align(huge_page, huge_page, data, bytes);
  madvise(data, bytes, MADV_HUGEPAGE);
#pragma omp parallel for
  for (std::size_t at = 0; at < bytes; at += huge_page) static_cast<volatile char*>(data)[at] = 0;
}

int cpu_threads() { return omp_in_parallel() != 0 ? 1 : omp_get_max_threads(); }

}  // namespace swell
