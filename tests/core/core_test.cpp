#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <random>

#include "core/array.hpp"
#include "core/device.hpp"
#include "core/dual.hpp"
#include "core/error.hpp"
#include "core/memory_pool.hpp"
#include "core/timer.hpp"
#include "core/vec3.hpp"

namespace swell {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// A device of limited size, whose memory is never touched.
struct SmallDevice {
  std::size_t capacity;
  std::size_t held = 0;
  std::map<void*, std::size_t> chunks;

  MemoryPool pool(bool recycle) {
    const auto acquire = [this](std::size_t bytes) -> void* {
      if (held + bytes > capacity) return nullptr;
      held += bytes;
      return chunks.emplace(::operator new(bytes), bytes).first->first;
    };
    const auto release = [this](void* chunk) {
      held -= chunks.at(chunk);
      chunks.erase(chunk);
      ::operator delete(chunk);
    };
    return {acquire, release, recycle};
  }

  bool holds(std::byte* block, std::size_t bytes) const {
    const auto after = chunks.upper_bound(block);
    if (after == chunks.begin()) return false;
    const auto chunk = std::prev(after);
    return block + bytes <= static_cast<std::byte*>(chunk->first) + chunk->second;
  }
};

TEST(MemoryPool, RandomBlocksNeverOverlapAndAllComeBack) {
  for (const bool recycle : {true, false}) {
    SmallDevice device{1024 * mebibyte};
    {
      MemoryPool pool = device.pool(recycle);
      std::mt19937 random{1};
      std::map<std::byte*, std::size_t> live;
      for (int step = 0; step < 3000; ++step) {
        if (random() % 40 < live.size()) {
          const auto victim = std::next(live.begin(), static_cast<Index>(random() % live.size()));
          pool.deallocate(victim->first);
          live.erase(victim);
          continue;
        }
        const std::size_t limit = std::size_t{2} << random() % 25;
        const std::size_t bytes = 1 + random() % limit;
        auto* block = static_cast<std::byte*>(pool.allocate(bytes));
        ASSERT_TRUE(device.holds(block, bytes));
        for (const auto& [other, length] : live) {
          ASSERT_TRUE(block + bytes <= other || other + length <= block);
        }
        live[block] = bytes;
      }
      for (const auto& [block, bytes] : live) pool.deallocate(block);
      EXPECT_EQ(pool.idle_bytes(), device.held);
    }
    EXPECT_EQ(device.held, 0);
  }
}

TEST(MemoryPool, MergesFreeBlocksAndReleasesIdleChunksBeforeFailing) {
  SmallDevice device{100 * mebibyte};
  MemoryPool pool = device.pool(true);
  void* first = pool.allocate(16 * mebibyte);
  void* second = pool.allocate(16 * mebibyte);
  pool.deallocate(first);
  pool.deallocate(second);
  EXPECT_EQ(pool.allocate(32 * mebibyte), first);
  EXPECT_THROW(pool.allocate(90 * mebibyte), DeviceError);
  pool.deallocate(first);
  pool.deallocate(pool.allocate(90 * mebibyte));
  EXPECT_EQ(pool.peak_bytes(), 90 * mebibyte);
}

TEST(MemoryPool, AReserveServesBlocksOfAnySizeAndIsOnlyAHint) {
  SmallDevice device{200 * mebibyte};
  MemoryPool pool = device.pool(true);
  pool.reserve(300 * mebibyte);
  EXPECT_EQ(device.held, 0);
  pool.deallocate(pool.allocate(1));
  pool.reserve(100 * mebibyte);
  void* const first = pool.allocate(40 * mebibyte);
  pool.deallocate(first);
  EXPECT_EQ(pool.allocate(90 * mebibyte), first);
  pool.reserve(100 * mebibyte);
  EXPECT_EQ(device.held, 100 * mebibyte);
}

TEST(Executor, ReleasesIdlePagesAroundTheArraysInUse) {
  const Executor exec = Executor::cpu();
  exec.device().pool().reserve(64 * mebibyte);
  const std::vector<char> ones(9 * mebibyte + 1, 1);
  const Array<char> before = to_device(exec, ones);
  Array<char> between = to_device(exec, ones);
  const Array<char> after = to_device(exec, ones);
  void* page = between.data() + between.size() / 2;
  std::size_t room = mebibyte;
  std::align(sysconf(_SC_PAGESIZE), 1, page, room);
  const auto is_resident = [page] {
    unsigned char flags = 0;
    return mincore(page, 1, &flags) == 0 && (flags & 1) != 0;
  };
  between = {};
  ASSERT_TRUE(is_resident());
  exec.release_idle_memory();
  EXPECT_FALSE(is_resident());
  EXPECT_TRUE(to_host(before) == ones && to_host(after) == ones);
}

TEST(Dual, GivesTheAnalyticGradient) {
  const auto x = Dual<2>::variable(3, 0);
  const auto y = Dual<2>::variable(4, 1);
  // f = (x − 1) / r − y/2 with r = √(x² + y²) = 5
  const Dual<2> f = (x - 1) / sqrt(x * x + y * y) - y / 2;
  EXPECT_NEAR(f.value, 2.0 / 5 - 2, 1e-15);
  EXPECT_NEAR(f.slope[0], 1.0 / 5 - 2.0 * 3 / 125, 1e-15);
  EXPECT_NEAR(f.slope[1], -2.0 * 4 / 125 - 0.5, 1e-15);
}

TEST(Vec3, SatisfiesTheVectorIdentities) {
  // Small integers, so that these hold exactly.
  const Vec3 a{1, -2, 3};
  const Vec3 b{4, 0, -1};
  const Vec3 c{2, 5, 7};
  EXPECT_EQ(cross(a, cross(b, c)), dot(a, c) * b - dot(a, b) * c);
  EXPECT_EQ(outer(a, b) * c, dot(b, c) * a);
  EXPECT_EQ(trace(outer(a, b)), dot(a, b));
  const Mat3 m{a, b, c};
  const Mat3 shear{{1, 2, 0}, {0, 1, 3}, {1, 2, 2}};
  EXPECT_EQ((m * shear) * a, m * (shear * a));
  EXPECT_EQ(determinant(m * shear), 2 * determinant(transpose(m)));
  EXPECT_EQ(inverse(shear) * shear, identity3());
}

TEST(Timer, ListsNestedScopesUnderTheirParents) {
  const Executor exec = Executor::cpu();
  take_timings();
  for (const char* inner_name : {"first", "second", "first"}) {
    { const Timer other{exec, "other"}; }
    const Timer outer{exec, "outer"};
    const Timer inner{exec, inner_name};
  }
  std::string table;
  for (const Timing& row : take_timings()) {
    table += std::string(row.depth, '>') + row.name + " " + std::to_string(row.calls) + "\n";
  }
  EXPECT_EQ(table, "other 3\nouter 3\n>first 2\n>second 1\n");
  EXPECT_TRUE(take_timings().empty());
}

}  // namespace
}  // namespace swell
