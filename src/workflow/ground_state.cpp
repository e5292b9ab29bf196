#include "workflow/ground_state.hpp"

#include <memory>
#include <optional>

#include "core/gpu_twin.hpp"
#include "core/timer.hpp"
#include "workflow/scf_stages.hpp"

namespace swell {

GroundState find_ground_state(const Executor& exec, const Calculation& calculation,
                              const MemoryPlan& plan, const RunHooks& hooks) {
  if (needs_twin(exec)) return gpu_twin<find_ground_state>()(exec, calculation, plan, hooks);

  std::optional<Timer> set_up{std::in_place, exec, "basis"};
  const auto basis = std::make_shared<const Basis>(exec, calculation.crystal.lattice,
                                                   calculation.discretization, plan.batching);
  set_up.emplace(exec, "form factors");
  const KohnSham problem{*basis,
                         calculation.crystal.atoms,
                         calculation.species,
                         calculation.symmetry,
                         calculation.functional,
                         calculation.long_range};
  set_up.reset();

  ScfStart start = starting_point(problem, calculation, hooks.start);
  return conclude(basis, run_scf(problem, calculation, std::move(start), hooks), calculation,
                  hooks);
}

}  // namespace swell
