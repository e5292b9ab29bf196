#include "workflow/ground_state.hpp"

#include <utility>

#include "core/gpu_twin.hpp"
#include "workflow/scf_stages.hpp"

namespace swell {

GroundState find_ground_state(const Executor& exec, const Calculation& calculation,
                              const MemoryPlan& plan, const RunHooks& hooks) {
  if (needs_twin(exec)) return gpu_twin<find_ground_state>()(exec, calculation, plan, hooks);

  const Lattice& lattice = calculation.crystal.lattice;
  const auto basis = make_basis(exec, lattice, lattice, calculation.discretization, plan.batching);
  const auto problem = place_atoms(*basis, calculation);
  ScfStart start = starting_point(*problem, calculation, hooks.start);
  return conclude(basis, run_scf(*problem, calculation, std::move(start), hooks), calculation,
                  hooks);
}

}  // namespace swell
