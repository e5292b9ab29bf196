// A whole ground-state run: the entry point of the library.
#pragma once

#include <functional>

#include "core/executor.hpp"
#include "scf/calculation.hpp"
#include "scf/memory_plan.hpp"
#include "scf/results.hpp"

namespace swell {

/// Called after each SCF step with all steps so far.
using ScfObserver = std::function<void(const std::vector<ScfStep>&)>;

/// Converges the density, then computes the forces and stress that the calculation asks for.
/// A run that uses up its steps returns its last state, with `converged` false.
GroundState find_ground_state(const Executor& exec, const Calculation& calculation,
                              const MemoryPlan& plan, const ScfObserver& on_step = {});

}  // namespace swell
