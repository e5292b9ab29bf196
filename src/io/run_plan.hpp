// How a job is laid out over the ranks and their memory.
#pragma once

#include <optional>
#include <string>

#include "io/input.hpp"
#include "scf/memory_plan.hpp"

namespace swell {

/// What a job may use.
struct Resources {
  Memory memory = Memory::host;
  /// For each rank.
  double bytes = 0;
  /// Where that limit comes from, to finish "the run needs 3 GiB, but …".
  std::string limit;
  int n_ranks = 1;
  /// As -nk asks; 0 leaves the choice to swell.
  int n_pools = 0;
};

/// The fastest plan that fits. Throws InputError if there is none.
MemoryPlan plan_job(const Job& job, const Resources& resources);

}  // namespace swell
