#include "io/run_plan.hpp"

#include <fmt/format.h>

#include "core/units.hpp"
#include "io/report.hpp"
#include "workflow/fixed_density.hpp"
#include "workflow/motion.hpp"

namespace swell {
namespace {

InputError does_not_fit(const Job& job, const MemoryPlan& plan, const std::string& limit) {
  std::string uses;
  for (const MemoryUse& use : plan.uses) {
    uses += fmt::format("{}{} {}", uses.empty() ? "" : ", ", use.purpose, format_bytes(use.bytes));
  }
  const Discretization& discretization = job.calculation.discretization;
  return {
      job.cutoff_location,
      fmt::format("the run needs {} of memory{} ({}), but {}. It has {} k-points and {} bands of "
                  "about {:.0f} plane waves at ecutwfc = {:g} Ry. Lower the cutoffs, nbnd or "
                  "the number of k-points, or give it more memory{}.",
                  format_bytes(plan.total_bytes()), plan.layout.n_ranks > 1 ? " per rank" : "",
                  uses, limit, discretization.kpoints.size(), job.calculation.electrons.n_bands,
                  plan.n_plane_waves, discretization.wave_cutoff / units::rydberg,
                  plan.layout.n_pools > 1 ? ", or fewer pools" : "")};
}

}  // namespace

MemoryPlan plan_job(const Job& job, const Resources& resources) {
  const Calculation& calculation = job.calculation;
  const std::vector<PoolLayout> layouts =
      resources.n_pools > 0
          ? std::vector{PoolLayout{resources.n_ranks, resources.n_pools}}
          : layouts_by_speed(resources.n_ranks, calculation.discretization.n_blocks());
  const auto make_plan = calculation.task == Task::scf ? plan_memory : plan_fixed_density;
  std::optional<MemoryPlan> best;
  for (const PoolLayout layout : layouts) {
    const MemoryPlan plan = make_plan(calculation, resources.memory, resources.bytes, layout);
    if (!best || plan.total_bytes() < best->total_bytes()) best = plan;
    if (plan.total_bytes() < planned_share * resources.bytes) break;
  }
  if (best->total_bytes() > resources.bytes) throw does_not_fit(job, *best, resources.limit);
  if (job.motion) plan_extrapolation(*best, resources.bytes);
  return *best;
}

}  // namespace swell
