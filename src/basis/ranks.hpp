// How the ranks share out the orbitals. They form *pools*. Each pool has some of the blocks, and
// each of its ranks has a part of the plane waves of those blocks.
#pragma once

#include <algorithm>

#include "core/communicator.hpp"

namespace swell {

/// Pools are runs of consecutive ranks. If they cannot be of one size, the first have a rank more.
struct PoolLayout {
  int n_ranks = 1;
  int n_pools = 1;

  int size(int pool) const { return static_cast<int>(dealt(n_ranks, pool)); }
  int pool_of_rank(int rank) const {
    int pool = 0;
    for (; rank >= size(pool); ++pool) rank -= size(pool);
    return pool;
  }

  /// Blocks are dealt like cards, one for each rank in a round. So a pool's work goes with its
  /// size, and it gets k-points from all over the zone, and of both spins.
  int pool_of_block(Index block) const { return static_cast<int>(block % n_ranks % n_pools); }
  Index n_blocks(int pool, Index of_all) const {
    return of_all / n_ranks * size(pool) + dealt(of_all % n_ranks, pool);
  }

  /// Without the pools that would be empty.
  PoolLayout for_blocks(Index of_all) const {
    return {n_ranks, static_cast<int>(std::min<Index>({n_pools, n_ranks, of_all}))};
  }

 private:
  Index dealt(Index count, int pool) const { return (count + n_pools - 1 - pool) / n_pools; }
};

/// By default, one process.
class Ranks {
 public:
  Ranks() = default;
  Ranks(const Communicator& all, int n_pools)
      : layout_{all.size(), n_pools},
        all_{all},
        pool_{n_pools == 1 ? all : all.split(pool_number())} {}

  const PoolLayout& layout() const { return layout_; }
  int pool_number() const { return layout_.pool_of_rank(all_.rank()); }
  /// For sums over blocks and plane waves at once, and for work on the density.
  const Communicator& all() const { return all_; }
  /// For sums over plane waves.
  const Communicator& pool() const { return pool_; }

  /// For sums over blocks, of what a pool's ranks hold alike.
  void add_up_pools(VectorView<double> sums) const {
    if (layout_.n_pools > 1) all_.add_up(sums, pool_.is_root());
  }

  /// Regrouped, if there are fewer blocks than pools.
  Ranks for_blocks(Index of_all) const {
    const int n_pools = layout_.for_blocks(of_all).n_pools;
    return n_pools == layout_.n_pools ? *this : Ranks{all_, n_pools};
  }

  /// This rank's part of `count` items of work that all ranks could do.
  Range share_of(Index count) const {
    const Index first = count * all_.rank() / all_.size();
    return {first, count * (all_.rank() + 1) / all_.size() - first};
  }

 private:
  PoolLayout layout_;
  Communicator all_;
  Communicator pool_;
};

}  // namespace swell
