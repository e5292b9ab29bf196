#include "scf/scf.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/timer.hpp"
#include "scf/initial_guess.hpp"
#include "scf/memory_plan.hpp"
#include "scf/mixer.hpp"
#include "scf/tune.hpp"

namespace swell {
namespace {

using Clock = std::chrono::steady_clock;

double weighted_sum(const Occupations& occupations, const std::vector<double>& of_bands) {
  return std::inner_product(of_bands.begin(), of_bands.end(), occupations.weights.begin(), 0.0);
}

void update_occupations(ScfSolution& scf, const Calculation& calculation) {
  const BandValues& eigenvalues = scf.bands.eigenvalues;
  const Timer timer{eigenvalues.executor(), "occupations"};
  scf.eigenvalues = to_host(eigenvalues);
  scf.occupations = occupy(scf.eigenvalues, calculation.discretization, calculation.electrons);
  scf.weights =
      to_device<2>(eigenvalues.executor(), scf.occupations.weights, eigenvalues.extents());
}

/// Brings the bands close enough to those of H that they add well under `accuracy` to the error of
/// the energy. A band counts by its filling. Returns the applications of H per band.
double update_bands(ScfSolution& scf, const Calculation& calculation, double accuracy) {
  const int max_passes = 8;
  double applications = 0;
  for (int pass = 0; pass < max_passes; ++pass) {
    std::vector<double> tolerances = scf.occupations.fillings;
    for (double& tolerance : tolerances) {
      tolerance = tune("TOL", 0.01) * accuracy / calculation.electrons.count /
                  std::max(std::abs(tolerance), tune("EMPTY", 0.01));
    }
    const EigensolverPass done = improve_bands(*scf.H, scf.bands, tolerances,
                                               {int(tune("ITERS", 6)), tune("FRACTION", 0.02)});
    applications += done.applications;
    scf.gains = done.gains;
    update_occupations(scf, calculation);
    if (tune("DEBUG", 0))
      printf("gain %.2e acc %.2e\n", weighted_sum(scf.occupations, done.gains), accuracy);
    // A pass leaves a few per cent of what it gains.
    if (weighted_sum(scf.occupations, done.gains) < tune("REPEAT", 10) * accuracy) break;
  }
  return applications;
}

Screening model_screening(const ScfSolution& scf, const Calculation& calculation) {
  const KohnSham& problem = scf.H->problem();
  const Executor& exec = problem.basis().executor();
  const Timer timer{exec, "screening model"};
  const std::vector<double> weights = fermi_surface_weights(
      scf.eigenvalues, scf.occupations, calculation.discretization, calculation.electrons);
  Density fermi_density;
  if (!weights.empty()) {
    fermi_density = problem.density(scf.bands.psi.view(),
                                    to_device<2>(exec, weights, scf.weights.extents()).view());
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
  if (basis.n_spins() == 2) {
    step.magnetization = basis.dense().integrate(scf.rho_out.field.view()[1]);
    step.absolute_magnetization = basis.dense().integrate_absolute(scf.rho_out.field.view()[1]);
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

  scf.mixer =
      start.mixer ? std::move(start.mixer) : std::make_unique<Mixer>(problem.basis(), scf.rho_in);
  std::optional<Screening> screening;
  double least_error = start.error.value_or(tune("ACC0", 1e-3) * calculation.electrons.count);
  for (unsigned step = 1;; ++step) {
    const double applications = update_bands(scf, calculation, least_error);
    scf.rho_out = problem.density(scf.bands.psi.view(), scf.weights.view());
    const double error = scf.mixer->estimate_error(scf.rho_in, scf.rho_out);
    least_error = std::min(least_error, error);

    scf.history.push_back(
        summarize(scf, error, applications, std::exchange(step_began, Clock::now())));
    scf.converged = error < calculation.scf.tolerance;
    if (!scf.converged) {
      // The model settles quickly, so it is rebuilt ever more rarely.
      if (std::has_single_bit(step)) screening = model_screening(scf, calculation);
      scf.rho_next = scf.mixer->next(scf.rho_in, scf.rho_out, *screening);
    }
    if (!go_on(scf) || scf.converged || std::cmp_greater_equal(step, calculation.scf.max_steps))
      return scf;
    scf.rho_in = std::move(scf.rho_next);
    scf.H = std::make_unique<Hamiltonian>(problem, scf.rho_in);
  }
}

}  // namespace swell
