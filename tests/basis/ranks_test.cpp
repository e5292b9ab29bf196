#include "basis/ranks.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "scf/memory_plan.hpp"

namespace swell {
namespace {

TEST(PoolLayout, GivesEveryPoolRanksAndItsShareOfTheBlocks) {
  for (int i = 0; i < 9 * 11 * 30; ++i) {
    const Index n_blocks = 1 + i / 99;
    const PoolLayout layout = PoolLayout{1 + i % 9, 1 + i / 9 % 11}.for_blocks(n_blocks);
    std::vector<Index> ranks(layout.n_pools);
    std::vector<Index> blocks(layout.n_pools);
    for (int rank = 0; rank < layout.n_ranks; ++rank) ++ranks.at(layout.pool_of_rank(rank));
    for (Index block = 0; block < n_blocks; ++block) ++blocks.at(layout.pool_of_block(block));
    for (int pool = 0; pool < layout.n_pools; ++pool) {
      ASSERT_EQ(ranks[pool], layout.size(pool));
      ASSERT_EQ(blocks[pool], layout.n_blocks(pool, n_blocks));
      ASSERT_GT(blocks[pool] * ranks[pool], 0);
      ASSERT_GE(blocks[pool], n_blocks / layout.n_ranks * ranks[pool]);
      ASSERT_LE(blocks[pool], ceil_div(n_blocks, layout.n_ranks) * ranks[pool]);
    }
  }
}

TEST(PoolLayout, PoolsArePreferredUnlessTheyLeaveRanksIdle) {
  const auto best = [](int n_ranks, Index n_blocks) {
    return layouts_by_speed(n_ranks, n_blocks).front().n_pools;
  };
  EXPECT_EQ(best(8, 240), 8);
  EXPECT_EQ(best(8, 4), 4);
  EXPECT_EQ(best(8, 1), 1);
  EXPECT_EQ(best(2, 3), 1);
  EXPECT_EQ(best(4, 6), 2);
}

}  // namespace
}  // namespace swell
