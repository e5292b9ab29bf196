// A whole ground-state run: the entry point of the library.
#pragma once

#include "core/executor.hpp"
#include "scf/calculation.hpp"
#include "scf/memory_plan.hpp"
#include "scf/results.hpp"
#include "workflow/hooks.hpp"

namespace swell {

/// Converges the density, then computes the forces and stress that the calculation asks for.
/// A run that uses up its steps or is stopped returns its last state, with `converged` false.
GroundState find_ground_state(const Executor& exec, const Calculation& calculation,
                              const MemoryPlan& plan, const RunHooks& hooks = {});

}  // namespace swell
