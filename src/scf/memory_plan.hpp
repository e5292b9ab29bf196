// How a calculation is cut into pieces that fit in memory.
#pragma once

#include <string>
#include <vector>

#include "core/view.hpp"
#include "scf/calculation.hpp"

namespace swell {

struct MemoryUse {
  std::string purpose;
  double bytes = 0;
};

struct MemoryPlan {
  /// Estimates from the volumes of the spheres: per k-point, and for the density.
  double n_plane_waves = 0;
  double n_g_vectors = 0;
  Index n_projectors = 0;

  /// Pairs of k-point and spin that are solved together.
  Index batch_size = 1;
  /// Batches in flight at once, each on a CPU thread of its own.
  Index concurrent_batches = 1;
  /// Projectors held at once. If these are not all, they are rebuilt for every use.
  Index projector_chunk = 0;

  std::vector<MemoryUse> uses;
  double total_bytes() const;
};

/// The fastest plan within `available_bytes` of `memory`, or else the smallest, which exceeds them.
/// It takes no time and allocates nothing, however large the calculation.
MemoryPlan plan_memory(const Calculation& calculation, Memory memory, double available_bytes);

}  // namespace swell
