// The report of a relaxation or a molecular dynamics.
#pragma once

#include <string>

#include "io/input.hpp"
#include "workflow/motion.hpp"

namespace swell {

/// The verdict on the job's last ionic step, and the geometry that follows from it.
std::string report_ionic_step(const Job& job);

/// move_ions for a job, with its report on stdout.
GroundState run_motion(const Executor& exec, Job& job, const MemoryPlan& plan,
                       const RunHooks& hooks);

/// For a relaxation that has used up its steps.
std::string describe_unrelaxed(const Job& job);

}  // namespace swell
