// How a calculation is cut into pieces that fit in memory.
#pragma once

#include <string>
#include <vector>

#include "basis/batching.hpp"
#include "core/view.hpp"
#include "scf/calculation.hpp"

namespace swell {

/// Of the available memory. The rest is for the libraries and for gaps in the pool.
inline constexpr double planned_share = 0.9;

struct MemoryUse {
  std::string purpose;
  double bytes = 0;
};

struct MemoryPlan {
  /// Estimates from the volumes of the spheres: per k-point, and for the density.
  double n_plane_waves = 0;
  double n_g_vectors = 0;
  Index n_projectors = 0;

  /// The plan is that of the most loaded rank. Unless that is alone, set batching.ranks to match.
  PoolLayout layout;
  Batching batching;
  /// Of a run at fixed density; an SCF holds them all.
  Index kpoints_at_once = 0;
  /// The sets of orbitals that may be kept from earlier geometries.
  Index spare_orbitals = 0;
  /// The orbitals come first.
  std::vector<MemoryUse> uses;
  double total_bytes() const;
};

/// The bands that are solved for. The highest converges slowly if the next lies close above, so
/// accurate empty bands get a few more on top, which are never occupied or reported.
Index bands_with_buffer(const Calculation& calculation);

/// The fastest plan within `available_bytes` of `memory`, or else the smallest, which exceeds them.
/// It takes no time and allocates nothing, however large the calculation.
MemoryPlan plan_memory(const Calculation& calculation, Memory memory, double available_bytes,
                       PoolLayout layout = {});

/// The layouts of so many ranks for so many blocks, the fastest first.
std::vector<PoolLayout> layouts_by_speed(int n_ranks, Index n_blocks);

}  // namespace swell
