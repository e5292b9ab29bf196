#include "scf/scf.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/timer.hpp"
#include "scf/initial_guess.hpp"
#include "scf/memory_plan.hpp"
#include "scf/mixer.hpp"

namespace swell {
namespace {

using Clock = std::chrono::steady_clock;

/// A typical error of the energy, per electron, in a start from free atoms.
constexpr double error_of_free_atoms = 1e-3;

double weighted_sum(const Occupations& occupations, const std::vector<double>& of_bands) {
  return std::inner_product(of_bands.begin(), of_bands.end(), occupations.weights.begin(), 0.0);
}

/// A pass of the eigensolver leaves about this much to gain.
double error_of_bands(const ScfSolution& scf) {
  const double error = Effort{}.relative_gain * weighted_sum(scf.occupations, scf.gains);
  return scf.H->basis().ranks().all().from_root(error);
}

void update_occupations(ScfSolution& scf, const Calculation& calculation) {
  const Basis& basis = scf.H->basis();
  const Timer timer{basis.executor(), "occupations"};
  scf.eigenvalues = band_table(basis, scf.bands.eigenvalues);
  scf.occupations = occupy(scf.eigenvalues, calculation.discretization, calculation.electrons);
  scf.weights = band_values(basis, scf.occupations.weights);
}

/// Brings the bands close enough to those of H that they add well under `accuracy` to the error of
/// the energy. A band counts by its filling. Returns the applications of H per band.
double update_bands(ScfSolution& scf, const Calculation& calculation, double accuracy) {
  constexpr int max_passes = 8;
  const double per_electron = accuracy / calculation.electrons.count / 300;
  double applications = 0;
  for (int pass = 0; pass < max_passes; ++pass) {
    std::vector<double> tolerances = scf.occupations.fillings;
    for (double& entry : tolerances) entry = per_electron / std::max(std::abs(entry), 0.01);
    EigensolverPass done = improve_bands(*scf.H, scf.bands, tolerances);
    applications += done.applications;
    scf.gains = std::move(done.gains);
    update_occupations(scf, calculation);
    if (error_of_bands(scf) < accuracy / 10) break;
  }
  return applications;
}

/// Full steps, until several in a row bring no progress. Each such stall halves the steps and
/// clears the memory; a hundredfold gain restores them.
Mixer::Caution caution_after(const std::vector<ScfStep>& history) {
  constexpr int patience = 5;
  Mixer::Caution caution{.memory = 0};
  double best = history.front().accuracy;
  double at_last_stall = 0;
  int fruitless = -1;
  for (const ScfStep& step : history) {
    ++caution.memory;
    fruitless = step.accuracy < 0.9 * best ? 0 : fruitless + 1;
    best = std::min(best, step.accuracy);
    if (fruitless == patience) {
      caution = {.damping = std::max(caution.damping / 2, 0.1), .memory = 2};
      best = at_last_stall = step.accuracy;
      fruitless = 0;
    } else if (step.accuracy < at_last_stall / 100) {
      caution.damping = std::min(2 * caution.damping, 1.0);
      at_last_stall = step.accuracy;
    }
  }
  return caution;
}

Screening model_screening(const ScfSolution& scf, const Calculation& calculation) {
  const KohnSham& problem = scf.H->problem();
  const Timer timer{problem.basis().executor(), "screening model"};
  const std::vector<double> weights = fermi_surface_weights(
      scf.eigenvalues, scf.occupations, calculation.discretization, calculation.electrons);
  Density fermi_density;
  if (!weights.empty()) {
    fermi_density =
        problem.density(scf.bands.psi.view(), band_values(problem.basis(), weights).view());
  }
  return {problem.basis().coarse(), scf.rho_in.field.view(), fermi_density.field.view()};
}

ScfStep summarize(const ScfSolution& scf, double accuracy, double applications,
                  Clock::time_point start) {
  ScfStep step{.energy = weighted_sum(scf.occupations, scf.eigenvalues) + scf.H->double_counting() +
                         scf.occupations.entropy_term,
               .accuracy = accuracy,
               .applications = applications};
  if (!std::isfinite(step.energy + accuracy)) throw NumericalError{"the SCF has diverged"};
  const Basis& basis = scf.H->basis();
  if (basis.n_fields() > 1) {
    const auto m = scf.rho_out.field.view().slice(1, 1, basis.n_fields() - 1);
    const Index first_axis = 3 - m.extent(1);
    for (Index c = 0; c < m.extent(1); ++c)
      step.moment[first_axis + c] = basis.dense().integrate(m[c]);
    step.magnetization = m.extent(1) == 1 ? step.moment.z : norm(step.moment);
    step.absolute_magnetization = basis.dense().integrate_absolute(m);
  }
  step.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return step;
}

}  // namespace

ScfSolution solve_scf(const KohnSham& problem, const Calculation& calculation, ScfStart start,
                      const std::function<bool(const ScfSolution&)>& go_on) {
  const Timer timer{problem.basis().executor(), "SCF"};
  auto step_began = Clock::now();
  ScfSolution scf{.history = std::move(start.history), .rho_in = std::move(start.rho)};
  scf.H = std::make_unique<Hamiltonian>(problem, scf.rho_in);
  const Index most_bands = problem.basis().waves().smallest_dimension();
  if (calculation.electrons.n_bands > most_bands) {
    throw InputError{"there are more bands than plane waves. Raise ecutwfc or lower nbnd."};
  }
  scf.bands = initial_bands(*scf.H, std::min(bands_with_buffer(calculation), most_bands),
                            std::move(start.psi));
  update_occupations(scf, calculation);

  scf.mixer = start.mixer ? std::move(start.mixer) : std::make_unique<Mixer>(problem, scf.rho_in);
  std::optional<Screening> screening;
  double least_error = start.error.value_or(error_of_free_atoms * calculation.electrons.count);
  for (unsigned step = 1;; ++step) {
    const double applications = update_bands(scf, calculation, least_error);
    scf.rho_out = problem.density(scf.bands.psi.view(), scf.weights.view());
    const double error =
        std::max(scf.mixer->estimate_error(scf.rho_in, scf.rho_out), error_of_bands(scf));
    least_error = std::min(least_error, error);

    scf.history.push_back(
        summarize(scf, error, applications, std::exchange(step_began, Clock::now())));
    scf.converged = error < calculation.scf.tolerance;
    if (!scf.converged) {
      // The model settles quickly, so it is rebuilt ever more rarely.
      if (std::has_single_bit(step)) screening = model_screening(scf, calculation);
      scf.rho_next =
          scf.mixer->next(scf.rho_in, scf.rho_out, *screening, caution_after(scf.history));
    }
    if (!go_on(scf) || scf.converged || std::cmp_greater_equal(step, calculation.scf.max_steps))
      return scf;
    scf.rho_in = std::move(scf.rho_next);
    scf.H = std::make_unique<Hamiltonian>(problem, scf.rho_in);
  }
}

}  // namespace swell
