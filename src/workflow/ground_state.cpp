#include "workflow/ground_state.hpp"

#include <chrono>
#include <memory>
#include <numbers>
#include <optional>

#include "core/gpu_twin.hpp"
#include "core/timer.hpp"
#include "scf/initial_guess.hpp"
#include "scf/observables.hpp"
#include "scf/scf.hpp"

namespace swell {
namespace {

/// Drops the buffer bands from a [block][band] table.
std::vector<double> without_buffer(const std::vector<double>& table, Index stride, Index n_bands) {
  std::vector<double> kept;
  for (Index i = 0; i < std::ssize(table); ++i) {
    if (i % stride < n_bands) kept.push_back(table[i]);
  }
  return kept;
}

void find_band_edges(GroundState& result) {
  for (std::size_t i = 0; i < result.eigenvalues.size(); ++i) {
    const double level = result.eigenvalues[i];
    if (result.occupations[i] > 0) {
      result.highest_occupied = std::max(level, result.highest_occupied.value_or(level));
    } else {
      result.lowest_unoccupied = std::min(level, result.lowest_unoccupied.value_or(level));
    }
  }
}

/// The first bands of a block, without the padding and the storage factor of real orbitals.
OrbitalCoefficients fetch_orbitals(const Basis& basis, ConstOrbitalView psi, Index block) {
  OrbitalCoefficients result{.miller = basis.waves().miller(block)};
  const std::vector<Complex<double>> stored = to_host(basis.executor(), psi[block]);
  result.values.reserve(result.miller.size() * psi.extent(1));
  for (Index band = 0; band < psi.extent(1); ++band) {
    for (Index g = 0; g < std::ssize(result.miller); ++g) {
      const bool is_doubled = basis.waves().is_real() && result.miller[g] != Int3{};
      result.values.push_back(stored[g + psi.extent(0) * band] /
                              (is_doubled ? std::numbers::sqrt2 : 1));
    }
  }
  return result;
}

/// (ρ, m) → (ρ↑, ρ↓)
DensityCoefficients fetch_density(const Basis& basis, const Density& rho) {
  DensityCoefficients result{.miller = basis.miller(), .values = to_host(rho.field)};
  const std::size_t n_g = result.miller.size();
  for (std::size_t g = 0; g + n_g < result.values.size(); ++g) {
    const Complex<double> total = result.values[g];
    result.values[g] = 0.5 * (total + result.values[g + n_g]);
    result.values[g + n_g] = total - result.values[g];
  }
  return result;
}

void collect_bands(const std::shared_ptr<const Basis>& basis, ScfSolution& scf, Index n_bands,
                   GroundState& result) {
  const Index stride = scf.bands.eigenvalues.extent(0);
  result.eigenvalues = without_buffer(scf.eigenvalues, stride, n_bands);
  result.occupations = without_buffer(scf.occupations.fillings, stride, n_bands);
  result.fermi_levels = scf.occupations.fermi_levels;
  if (result.fermi_levels.empty()) find_band_edges(result);

  const Index n_kpoints = basis->waves().n_kpoints();
  result.n_plane_waves = to_host(basis->executor(), basis->waves().view({0, n_kpoints}).count);
  const auto psi = std::make_shared<const Orbitals>(std::move(scf.bands.psi));
  result.orbitals = [=](int spin, int k) {
    return fetch_orbitals(*basis, psi->view().slice(1, 0, n_bands), k + n_kpoints * spin);
  };
}

}  // namespace

GroundState find_ground_state(const Executor& exec, const Calculation& calculation,
                              const MemoryPlan& plan, const ScfObserver& on_step) {
  if (needs_twin(exec)) return gpu_twin<find_ground_state>()(exec, calculation, plan, on_step);
  const auto start = std::chrono::steady_clock::now();

  std::optional<Timer> set_up{std::in_place, exec, "basis"};
  const auto basis = std::make_shared<const Basis>(exec, calculation.crystal.lattice,
                                                   calculation.discretization, plan.batching);
  set_up.emplace(exec, "form factors");
  const KohnSham problem{*basis, calculation.crystal.atoms, calculation.species,
                         calculation.symmetry, calculation.functional};
  set_up.reset();

  bool out_of_time = false;
  ScfSolution scf = solve_scf(
      problem, calculation, {initial_density(problem, calculation.electrons)},
      [&](const ScfSolution& step) {
        if (on_step) on_step(step.history);
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
        out_of_time = calculation.scf.max_seconds && elapsed.count() > *calculation.scf.max_seconds;
        return !out_of_time;
      });

  GroundState result{.converged = scf.converged,
                     .stopped = out_of_time && !scf.converged,
                     .history = scf.history,
                     .terms = energy_terms(scf),
                     .density = fetch_density(*basis, scf.rho_out)};
  for (const EnergyTerm& term : result.terms) result.energy += term.value;
  if (scf.converged) {
    if (calculation.wants_forces) result.forces = forces(scf, calculation.symmetry);
    if (calculation.wants_stress) result.stress = stress(scf, calculation.symmetry);
    converge_empty_bands(scf, calculation);
  }
  collect_bands(basis, scf, calculation.electrons.n_bands, result);
  return result;
}

}  // namespace swell
