// The bands of a density that an earlier run converged: pw.x's 'nscf' and 'bands'.
#pragma once

#include <functional>

#include "core/executor.hpp"
#include "scf/calculation.hpp"
#include "scf/memory_plan.hpp"
#include "scf/results.hpp"

namespace swell {

/// The k-points are independent, so they are solved in groups, and only one group's orbitals exist
/// at a time. The plan is that of a group.
MemoryPlan plan_fixed_density(const Calculation& calculation, Memory memory, double available_bytes,
                              PoolLayout layout = {});

struct BandsProgress {
  /// So far.
  Index n_kpoints = 0;
  /// For the latest group; the first is of H, per band.
  double applications = 0;
  double seconds = 0;
};

struct BandsHooks {
  /// Called after each group, with a state from which the run could go on.
  std::function<void(const BandsProgress&, const GroundState&)> on_group = [](auto&, auto&) {};
  std::function<bool()> should_stop = [] { return false; };
};

/// Adds the eigenvalues, the projections and, for 'nscf', the occupations to a state that holds the
/// density. The k-points whose plane waves it has counted are finished. Unless the run is stopped,
/// it converges every band or throws NumericalError.
GroundState solve_fixed_density(const Executor& exec, const Calculation& calculation,
                                const MemoryPlan& plan, GroundState state, const BandsHooks& hooks);

}  // namespace swell
