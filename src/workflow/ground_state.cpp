#include "workflow/ground_state.hpp"

#include <omp.h>

#include <future>
#include <utility>

#include "core/gpu_twin.hpp"
#include "workflow/scf_stages.hpp"
#include "workflow/transfer.hpp"

namespace swell {

GroundState find_ground_state(const Executor& exec, const Calculation& calculation,
                              const MemoryPlan& plan, const RunHooks& hooks) {
  if (needs_twin(exec)) return gpu_twin<find_ground_state>()(exec, calculation, plan, hooks);

  const Lattice& lattice = calculation.crystal.lattice;
  const auto basis = make_basis(exec, lattice, lattice, calculation.discretization, plan);
  const auto problem = place_atoms(*basis, calculation);
  ScfStart start = starting_point(*problem, calculation, hooks.start);
  // Beside a GPU the host has time to spare. In a large box, it needs as long for this as for a
  // step.
  auto blank = std::async(std::launch::async, [&] {
    omp_set_num_threads(1);
    return exec.is_gpu() ? blank_density(*basis) : DensityCoefficients{};
  });
  ScfSolution scf = run_scf(*problem, calculation, std::move(start), hooks);
  return conclude(basis, std::move(scf), calculation, hooks, blank.get());
}

}  // namespace swell
