// A whole relaxation or molecular dynamics.
#pragma once

#include <functional>

#include "core/executor.hpp"
#include "scf/memory_plan.hpp"
#include "workflow/hooks.hpp"
#include "workflow/ionic_state.hpp"
#include "workflow/motion_options.hpp"

namespace swell {

struct MotionObserver {
  /// After each SCF. All but the last have no bands and no density.
  std::function<void(const GroundState&)> on_scf = [](const GroundState&) {};
  /// After each ionic step has been added to the state.
  std::function<void()> on_step = [] {};
};

/// Adds the earlier orbitals that extrapolation uses, as far as they fit.
void plan_extrapolation(MemoryPlan& plan, double available_bytes);

/// Moves the ions until they are finished, and returns the last SCF's result. That is `converged`
/// only if they are. A relaxed cell gets one more SCF, in a basis of its own.
/// `calculation` and `ions` follow the run, so hooks and observer may read them.
GroundState move_ions(const Executor& exec, Calculation& calculation, IonicState& ions,
                      const MotionOptions& options, const MemoryPlan& plan,
                      const RunHooks& hooks = {}, const MotionObserver& observer = {});

}  // namespace swell
