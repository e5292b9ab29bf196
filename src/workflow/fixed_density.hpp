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
MemoryPlan plan_fixed_density(const Calculation& calculation, Memory memory,
                              double available_bytes);

struct BandsProgress {
  /// So far.
  Index n_kpoints = 0;
  /// For the latest group; the first is of H, per band.
  double applications = 0;
  double seconds = 0;
};

struct BandsHooks {
  std::function<void(const BandsProgress&)> on_group = [](const BandsProgress&) {};
  std::function<bool()> should_stop = [] { return false; };
};

/// Gives the eigenvalues and projections and, for 'nscf', the occupations. Unless it is stopped, it
/// converges every band or throws NumericalError.
GroundState solve_fixed_density(const Executor& exec, const Calculation& calculation,
                                const MemoryPlan& plan, const DensityCoefficients& density,
                                const BandsHooks& hooks);

}  // namespace swell
