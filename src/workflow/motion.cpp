#include "workflow/motion.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "basis/grid_size.hpp"
#include "core/gpu_twin.hpp"
#include "core/timer.hpp"
#include "pseudo/elements.hpp"
#include "scf/observables.hpp"
#include "workflow/extrapolation.hpp"
#include "workflow/integrator.hpp"
#include "workflow/optimizer.hpp"
#include "workflow/scf_stages.hpp"
#include "workflow/transfer.hpp"

namespace swell {
namespace {

/// What stays on the device for one geometry.
struct Stage {
  std::shared_ptr<const Basis> basis;
  std::unique_ptr<const KohnSham> problem;
};

class Motion {
 public:
  Motion(const Executor& exec, Calculation& calculation, IonicState& ions,
         const MotionOptions& options, const MemoryPlan& plan, const RunHooks& hooks,
         const MotionObserver& observer)
      : exec_{exec},
        calculation_{calculation},
        ions_{ions},
        options_{options},
        plan_{plan},
        hooks_{hooks},
        observer_{observer},
        reference_{calculation.crystal.lattice},
        loosest_tolerance_{calculation.scf.tolerance},
        extrapolator_{plan.spare_orbitals} {}

  GroundState run() {
    ScfStart start = first_start();
    // A dynamics counts its steps across restarts, and finishes by itself.
    for (int count = 1;; ++count) {
      ScfSolution scf = run_scf(*stage_.problem, calculation_, std::move(start), hooks_);
      if (!scf.converged || ions_.finished) {
        GroundState result = conclude(stage_.basis, std::move(scf), calculation_, hooks_);
        observer_.on_scf(result);
        return result;
      }
      const GroundState summary = summarize(scf);
      advance(summary);
      const bool is_last = ions_.finished ? !options_.moves_cell() : count >= options_.max_steps;
      if (is_last || hooks_.should_stop()) return end_with(std::move(scf), summary, !is_last);
      observer_.on_scf(summary);
      observer_.on_step();
      hooks_.offer_checkpoint([&] { return Snapshot{calculation_, describe(scf, calculation_)}; });
      start = ions_.finished ? final_start(std::move(scf)) : next_start(std::move(scf));
    }
  }

 private:
  /// Until the cell is final it keeps the Miller indices that it started with, so that the energy
  /// is a smooth function whose derivative is the stress.
  void set_up(const Crystal& crystal) {
    calculation_.crystal = crystal;
    if (options_.relaxation) {
      calculation_.scf.tolerance = scf_tolerance(ions_, *options_.relaxation, loosest_tolerance_);
    }
    stage_.problem.reset();
    if (!stage_.basis || options_.moves_cell()) {
      stage_.basis.reset();
      if (ions_.finished) fit_grids(crystal.lattice);
      stage_.basis =
          make_basis(exec_, crystal.lattice, reference_, calculation_.discretization, plan_);
    }
    stage_.problem = place_atoms(*stage_.basis, calculation_);
  }

  void fit_grids(const Lattice& lattice) {
    reference_ = lattice;
    Discretization& sizes = calculation_.discretization;
    const Int3 divisors = options_.relaxation->cell->grid_divisors;
    sizes.grid = fft_grid(lattice, sizes.density_cutoff, divisors);
    sizes.smooth_grid =
        fft_grid(lattice, std::min(4 * sizes.wave_cutoff, sizes.density_cutoff), divisors);
  }

  ScfStart first_start() {
    const SavedState& saved = hooks_.start;
    ions_ = saved.ions.value_or(IonicState{.next = calculation_.crystal});
    const bool is_between_steps = !ions_.steps.empty() && saved.history.empty() && !ions_.finished;
    set_up(is_between_steps ? ions_.steps.back().crystal : ions_.next);
    ScfStart start = starting_point(*stage_.problem, calculation_, saved);
    if (!is_between_steps) return start;
    extrapolator_.record(*stage_.problem, start.rho, std::move(start.psi));
    return predicted_start();
  }

  ScfStart next_start(ScfSolution&& scf) {
    extrapolator_.record(*stage_.problem, scf.rho_in, std::move(scf.bands.psi));
    scf = {};
    return predicted_start();
  }

  ScfStart predicted_start() {
    set_up(ions_.next);
    return extrapolator_.predict(*stage_.problem, calculation_.scf.tolerance);
  }

  ScfStart final_start(ScfSolution&& scf) {
    extrapolator_ = Extrapolator{0};
    const SavedState saved{.density = fetch_density(*stage_.basis, scf.rho_out),
                           .error = 1e-7 * calculation_.electrons.count};
    const Stage old_stage = std::move(stage_);
    set_up(ions_.next);
    ScfStart start = starting_point(*stage_.problem, calculation_, saved);
    start.psi = carry_orbitals(*old_stage.basis,
                               scf.bands.psi.view().slice(1, 0, calculation_.electrons.n_bands),
                               *stage_.basis);
    scf = {};
    return start;
  }

  GroundState summarize(const ScfSolution& scf) const {
    GroundState summary{.converged = true,
                        .history = scf.history,
                        .terms = energy_terms(scf),
                        .forces = forces(scf, calculation_.symmetry)};
    for (const EnergyTerm& term : summary.terms) summary.energy += term.value;
    if (calculation_.wants_stress) summary.stress = stress(scf, calculation_.symmetry);
    // Each rank moves its own copy of the ions, and a dynamics magnifies any difference.
    const Communicator& ranks = plan_.batching.ranks.all();
    ranks.broadcast(host_view(summary.forces));
    summary.energy = ranks.from_root(summary.energy);
    summary.stress = ranks.from_root(summary.stress);
    return summary;
  }

  void advance(const GroundState& summary) {
    const Timer timer{exec_, "moving the ions"};
    ions_.steps.push_back({.crystal = calculation_.crystal,
                           .energy = summary.energy,
                           .forces = masked(summary.forces, options_.movable),
                           .stress = summary.stress,
                           .scf_steps = static_cast<int>(summary.history.size())});
    if (options_.dynamics) {
      Integrator{options_, calculation_.crystal.atoms, calculation_.species}.advance(ions_);
      return;
    }
    // The grid of exchange and correlation makes the energy ripple, whatever the SCF's tolerance.
    Optimizer optimizer{options_, calculation_.symmetry, {}, 1e-6 + 10 * loosest_tolerance_};
    for (const Species& kind : calculation_.species) {
      optimizer.radii.push_back(covalent_radius(kind.pseudo.element));
    }
    optimizer.advance(ions_);
  }

  GroundState end_with(ScfSolution scf, const GroundState& summary, bool is_stopped) {
    extrapolator_ = Extrapolator{0};
    Calculation remaining = calculation_;
    remaining.wants_forces = remaining.wants_stress = false;
    GroundState result = conclude(stage_.basis, std::move(scf), remaining, hooks_);
    result.forces = summary.forces;
    result.stress = summary.stress;
    observer_.on_scf(result);
    observer_.on_step();
    result.stopped = is_stopped;
    result.converged = ions_.finished && !is_stopped;
    return result;
  }

  Executor exec_;
  Calculation& calculation_;
  IonicState& ions_;
  const MotionOptions& options_;
  const MemoryPlan& plan_;
  const RunHooks& hooks_;
  const MotionObserver& observer_;
  Lattice reference_;
  double loosest_tolerance_;
  Stage stage_;
  Extrapolator extrapolator_;
};

}  // namespace

void plan_extrapolation(MemoryPlan& plan, double available_bytes) {
  const double one_set = plan.uses.front().bytes;
  // One more set is there while a prediction is made.
  const double room = (planned_share * available_bytes - plan.total_bytes()) / one_set - 1;
  plan.spare_orbitals = static_cast<Index>(std::clamp(room, 0.0, Extrapolator::depth - 1.0));
  if (plan.spare_orbitals == 0) return;
  plan.uses.push_back({"earlier orbitals", one_set * static_cast<double>(plan.spare_orbitals + 1)});
}

GroundState move_ions(const Executor& exec, Calculation& calculation, IonicState& ions,
                      const MotionOptions& options, const MemoryPlan& plan, const RunHooks& hooks,
                      const MotionObserver& observer) {
  if (needs_twin(exec)) {
    return gpu_twin<move_ions>()(exec, calculation, ions, options, plan, hooks, observer);
  }
  calculation.wants_forces = true;
  calculation.wants_stress |= options.moves_cell();
  return Motion{exec, calculation, ions, options, plan, hooks, observer}.run();
}

}  // namespace swell
