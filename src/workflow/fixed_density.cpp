#include "workflow/fixed_density.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <limits>

#include "core/error.hpp"
#include "core/gpu_twin.hpp"
#include "core/timer.hpp"
#include "scf/band_convergence.hpp"
#include "scf/initial_guess.hpp"
#include "workflow/projections.hpp"
#include "workflow/scf_stages.hpp"
#include "workflow/spectrum.hpp"

namespace swell {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The most that a band may gain in its last pass, 0.3 µeV. Errors then stay within a few µeV.
constexpr double target_gain = 1e-8;

Discretization with_kpoints(Discretization discretization, Index first, Index count) {
  const auto from = discretization.kpoints.begin() + first;
  discretization.kpoints = std::vector(from, from + count);
  return discretization;
}

/// Atomic orbitals would start nearer, but could lack the symmetry of an empty state, which the
/// solver might then pass over. Random functions hold a share of every state.
Bands random_bands(const Hamiltonian& H, Index n_bands) {
  const Basis& basis = H.basis();
  const PlaneWaves& waves = basis.waves();
  // initial_bands makes up the rest in the same way.
  Orbitals first{basis.executor(), {waves.orbital_length(), 1, waves.n_blocks()}};
  randomize(basis, waves.all(), first.view(), 0);
  return initial_bands(H, std::min(n_bands, waves.smallest_dimension()), std::move(first));
}

/// Copies a group's [spin][k][row] table into that of all k-points.
void insert_group(const std::vector<double>& part, const Basis& basis, Index first_kpoint,
                  Index n_kpoints, std::vector<double>& whole) {
  const PlaneWaves& group = basis.waves();
  const Index n_spins = basis.n_spins();
  const Index row = std::ssize(part) / (n_spins * group.n_kpoints());
  const Index length = row * group.n_kpoints();
  whole.resize(n_spins * n_kpoints * row);
  for (Index spin = 0; spin < n_spins; ++spin) {
    std::copy_n(part.begin() + spin * length, length,
                whole.begin() + (spin * n_kpoints + first_kpoint) * row);
  }
}

/// Adds the next group of k-points to the result, which holds the density.
void solve_group(const Executor& exec, const Calculation& calculation, const MemoryPlan& plan,
                 const BandsHooks& hooks, GroundState& result) {
  const auto start = Clock::now();
  const Index n_kpoints = std::ssize(calculation.discretization.kpoints);
  const Index first = std::ssize(result.n_plane_waves);
  const Index count = std::min(plan.kpoints_at_once, n_kpoints - first);
  const Index n_bands = calculation.electrons.n_bands;
  const Lattice& lattice = calculation.crystal.lattice;
  const auto basis = make_basis(exec, lattice, lattice,
                                with_kpoints(calculation.discretization, first, count), plan);
  const auto problem = place_atoms(*basis, calculation);
  const Hamiltonian H{*problem, load_density(*problem, result.density)};

  Bands bands = random_bands(H, bands_with_buffer(calculation));
  const BandConvergence convergence =
      converge_bands(H, bands, n_bands, target_gain, hooks.should_stop);
  result.stopped = convergence.n_unconverged > 0 && hooks.should_stop();
  if (result.stopped) return;
  if (convergence.n_unconverged > 0) {
    throw NumericalError{
        fmt::format("the bands did not converge at some of the k-points {} to {}. Try a few more "
                    "bands (nbnd), and check that ecutrho suits the pseudopotentials.",
                    first + 1, first + count)};
  }

  insert_group(
      without_buffer(band_table(*basis, bands.eigenvalues), bands.eigenvalues.extent(0), n_bands),
      *basis, first, n_kpoints, result.eigenvalues);
  if (calculation.wants_projections) {
    // A point of a path stands for itself, not for its star.
    Symmetry group = calculation.symmetry;
    if (calculation.task == Task::bands) group.resize(1);
    insert_group(project_on_atoms(H, bands.psi.view().slice(1, 0, n_bands), group), *basis, first,
                 n_kpoints, result.projections);
  }
  for (const int size : basis->waves().sizes()) result.n_plane_waves.push_back(size);
  const std::chrono::duration<double> elapsed = Clock::now() - start;
  hooks.on_group({first + count, convergence.applications, elapsed.count()}, result);
}

}  // namespace

MemoryPlan plan_fixed_density(const Calculation& calculation, Memory memory, double available_bytes,
                              PoolLayout layout) {
  // Groups of this size make up for their set-up, and keep the device busy.
  const double enough_bytes = memory == Memory::gpu ? 0x1p29 : 0x1p25 * cpu_threads();
  const Index n_kpoints = std::ssize(calculation.discretization.kpoints);
  layout = layout.for_blocks(calculation.discretization.n_blocks());
  const Index enough_kpoints = layout.n_pools * (memory == Memory::gpu ? 1 : 4 * cpu_threads());
  Calculation group = calculation;
  for (Index n_groups = 1;; n_groups += 1 + n_groups / 8) {
    const Index count =
        std::min(round_up(ceil_div(n_kpoints, n_groups), layout.n_pools), n_kpoints);
    group.discretization.kpoints.resize(count);
    // Smaller groups cost less time than a slower batching, which is thus the last resort.
    const bool is_small = count <= enough_kpoints;
    MemoryPlan plan = plan_memory(group, memory, is_small ? available_bytes : infinity, layout);
    plan.kpoints_at_once = count;
    const bool is_modest = is_small || plan.uses.front().bytes <= enough_bytes;
    if (count <= layout.n_pools ||
        (is_modest && plan.total_bytes() < planned_share * available_bytes))
      return plan;
  }
}

GroundState solve_fixed_density(const Executor& exec, const Calculation& calculation,
                                const MemoryPlan& plan, GroundState state,
                                const BandsHooks& hooks) {
  if (needs_twin(exec)) {
    return gpu_twin<solve_fixed_density>()(exec, calculation, plan, std::move(state), hooks);
  }
  while (state.n_plane_waves.size() < calculation.discretization.kpoints.size()) {
    solve_group(exec, calculation, plan, hooks, state);
    if (state.stopped) return state;
  }
  state.converged = true;
  if (calculation.task == Task::nscf) {
    const Timer timer{exec, "occupations"};
    Occupations occupations =
        occupy(state.eigenvalues, calculation.discretization, calculation.electrons);
    state.occupations = std::move(occupations.fillings);
    state.fermi_levels = occupations.fermi_levels;
    if (state.fermi_levels.empty()) find_band_edges(state);
  }
  return state;
}

}  // namespace swell
