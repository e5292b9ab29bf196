// 'nscf' and 'bands', which take their density from the result of an earlier run.
#pragma once

#include "core/executor.hpp"
#include "io/input.hpp"
#include "scf/memory_plan.hpp"
#include "workflow/hooks.hpp"

namespace swell {

/// Finds <outdir>/<prefix>.h5, refuses it if it is of another system, and gives the job its
/// structure and grid. `overrides` are those that the job was read with.
void adopt_earlier_run(Job& job, InputOverrides overrides);

/// It tells one density from another.
double energy_of_earlier_run(const Job& job);

/// Solves for the bands of a job that has adopted its earlier run, and reports the progress. A
/// checkpoint holds the k-points that are finished.
GroundState continue_earlier_run(const Executor& exec, const Job& job, const MemoryPlan& plan,
                                 const RunHooks& hooks);

}  // namespace swell
