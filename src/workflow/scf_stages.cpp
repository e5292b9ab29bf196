#include "workflow/scf_stages.hpp"

#include <algorithm>
#include <utility>

#include "core/device.hpp"
#include "core/error.hpp"
#include "core/timer.hpp"
#include "hamiltonian/hubbard.hpp"
#include "linalg/scaling.hpp"
#include "scf/electrostatics.hpp"
#include "scf/initial_guess.hpp"
#include "scf/natural_occupations.hpp"
#include "scf/observables.hpp"
#include "workflow/projections.hpp"
#include "workflow/spectrum.hpp"
#include "workflow/transfer.hpp"

namespace swell {
namespace {

void describe_bands(const Basis& basis, const ScfSolution& scf, Index n_bands,
                    GroundState& result) {
  const Index stride = scf.bands.eigenvalues.extent(0);
  result.eigenvalues = without_buffer(scf.eigenvalues, stride, n_bands);
  result.occupations = without_buffer(scf.occupations.fillings, stride, n_bands);
  result.fermi_levels = scf.occupations.fermi_levels;
  if (result.fermi_levels.empty()) find_band_edges(result);

  result.n_plane_waves = basis.waves().sizes();
  result.orbitals = orbital_source(basis, scf.bands.psi.view().slice(1, 0, n_bands));
}

void describe_potentials(const ScfSolution& scf, GroundState& result) {
  const Basis& basis = scf.H->basis();
  Potential V = Potential::zero(basis, scf.rho_in);
  for (const DensityTerm* term : scf.H->problem().density_terms()) {
    if (term->name() == "local" || term->name() == "hartree") term->add_potential(scf.rho_in, V);
  }
  result.electrostatic_potential =
      to_host(basis.dense_share().to_reciprocal(V.local.view().slice(1, 0, 1)));
  result.local_potential = to_host(basis.executor(), scf.H->potential());
}

MixerHistory describe_mixer(const Basis& basis, const ScfSolution& scf) {
  const auto fetch = [&basis, &scf](int step) {
    const auto densities = scf.mixer->recall(step, scf.rho_out);
    return MixerStep{fetch_density(basis, densities.first), fetch_density(basis, densities.second)};
  };
  return {static_cast<int>(scf.mixer->size()), fetch};
}

Index n_hubbard_elements(const KohnSham& problem) {
  return problem.hubbard() != nullptr ? problem.hubbard()->stiffness().size() : 0;
}

/// A guess may come from a run with other Hubbard shells, or none.
Density load_guess(const KohnSham& problem, const DensityCoefficients& saved) {
  if (std::ssize(saved.hubbard) == n_hubbard_elements(problem)) return load_density(problem, saved);
  DensityCoefficients adapted = saved;
  adapted.hubbard.clear();
  if (const Hubbard* hubbard = problem.hubbard())
    adapted.hubbard = to_host(hubbard->atomic_occupancies());
  return load_density(problem, adapted);
}

/// The root reads for all, as each rank keeps only a part of each step.
std::unique_ptr<Mixer> load_mixer(const KohnSham& problem, const MixerHistory& saved,
                                  const Density& like) {
  const Executor& exec = problem.basis().executor();
  const Communicator& ranks = problem.basis().ranks().all();
  const auto from_root = [&](const DensityCoefficients& read) {
    Density rho = ranks.is_root() ? load_density(problem, read)
                                  : Density{{exec, like.field.extents()},
                                            {exec, like.occupancies.extents()},
                                            {exec, like.hubbard.extents()}};
    ranks.broadcast(rho.field.view());
    ranks.broadcast(rho.occupancies.view());
    ranks.broadcast(rho.hubbard.view());
    return rho;
  };
  auto mixer = std::make_unique<Mixer>(problem, like);
  for (int i = 0; i < saved.n_steps; ++i) {
    const MixerStep step = ranks.is_root() ? saved.step(i) : MixerStep{};
    const Density input = from_root(step.input);
    mixer->remember(input, from_root(step.output));
  }
  return mixer;
}

/// The free atoms' occupations have no eigenvectors to speak of, so one SCF step has to find them.
ScfStart start_with_chosen_eigenvalues(const KohnSham& problem, const Calculation& calculation) {
  ScfSolution first =
      solve_scf(problem, calculation, {.rho = initial_density(problem, calculation.electrons)},
                [](const ScfSolution& /*scf*/) { return false; });
  std::vector<double> occupancies = to_host(first.rho_out.hubbard);
  impose_starting_eigenvalues(calculation, occupancies);
  // Degenerate eigenvectors may have come out differently on unlike machines.
  problem.basis().ranks().all().broadcast(host_view(occupancies));
  SiteMatrices chosen =
      to_device<2>(problem.basis().executor(), occupancies, first.rho_out.hubbard.extents());
  ScfStart start{.rho = std::move(first.converged ? first.rho_out : first.rho_next),
                 .psi = std::move(first.bands.psi)};
  start.rho.hubbard = std::move(chosen);
  return start;
}

}  // namespace

std::shared_ptr<const Basis> make_basis(const Executor& exec, const Lattice& lattice,
                                        const Lattice& reference,
                                        const Discretization& discretization,
                                        const MemoryPlan& plan) {
  const Timer timer{exec, "basis"};
  // The host's pages cost nothing until they are touched. Threads that allocate side by side can
  // leave more gaps in one chunk than in many.
  if (!exec.is_gpu() && plan.batching.concurrent_batches == 1) {
    exec.device().pool().reserve(static_cast<std::size_t>(plan.total_bytes()));
  }
  return std::make_shared<const Basis>(exec, lattice, reference, discretization, plan.batching);
}

std::unique_ptr<const KohnSham> place_atoms(const Basis& basis, const Calculation& calculation) {
  const Timer timer{basis.executor(), "form factors"};
  return std::make_unique<const KohnSham>(basis, calculation.crystal.atoms, calculation.species,
                                          calculation.symmetry, calculation.functional,
                                          calculation.long_range);
}

Density load_density(const KohnSham& problem, const DensityCoefficients& saved) {
  const Projectors& projectors = problem.projectors();
  const Index n_elements = projectors.has_overlap() ? projectors.n_elements() : 0;
  if (std::ssize(saved.occupancies) != n_elements * problem.basis().n_fields()) {
    throw InputError{"the saved occupancies do not fit the pseudopotentials. Repeat that run."};
  }
  if (std::ssize(saved.hubbard) != n_hubbard_elements(problem)) {
    throw InputError{"the saved occupations do not fit the HUBBARD card. Repeat that run."};
  }
  return load_density(problem.basis(), saved);
}

ScfStart starting_point(const KohnSham& problem, const Calculation& calculation,
                        const SavedState& saved) {
  if (saved.density.values.empty() && has_starting_eigenvalues(calculation)) {
    return start_with_chosen_eigenvalues(problem, calculation);
  }
  const Basis& basis = problem.basis();
  ScfStart start{.error = saved.error, .history = saved.history};
  if (saved.density.values.empty()) {
    start.rho = initial_density(problem, calculation.electrons);
  } else {
    start.rho = load_guess(problem, saved.density);
    // The volume or the charge may have changed.
    linalg::scale(basis.executor(), start.rho.field.view(),
                  calculation.electrons.count / basis.dense().integrate(start.rho.total()));
  }
  if (saved.orbitals)
    start.psi = load_orbitals(basis, calculation.electrons.n_bands, saved.orbitals);
  if (saved.mixer.n_steps > 0) start.mixer = load_mixer(problem, saved.mixer, start.rho);
  return start;
}

ScfSolution run_scf(const KohnSham& problem, const Calculation& calculation, ScfStart start,
                    const RunHooks& hooks) {
  return solve_scf(problem, calculation, std::move(start), [&](const ScfSolution& scf) {
    hooks.on_step(scf.history);
    if (scf.converged || hooks.should_stop()) return false;
    hooks.offer_checkpoint([&] { return Snapshot{calculation, describe(scf, calculation)}; });
    return true;
  });
}

GroundState describe(const ScfSolution& scf, const Calculation& calculation,
                     DensityCoefficients blank) {
  const Basis& basis = scf.H->basis();
  GroundState result{.converged = scf.converged,
                     .history = scf.history,
                     .terms = energy_terms(scf),
                     .density = fetch_density(basis, scf.rho_out, std::move(blank))};
  for (const EnergyTerm& term : result.terms) result.energy += term.value;
  describe_bands(basis, scf, calculation.electrons.n_bands, result);
  if (!scf.converged) {
    result.next_density = fetch_density(basis, scf.rho_next);
    result.mixer = describe_mixer(basis, scf);
  }
  return result;
}

GroundState complete(ScfSolution& scf, const Calculation& calculation, DensityCoefficients blank) {
  GroundState result = describe(scf, calculation, std::move(blank));
  if (!scf.converged) return result;
  scf.mixer.reset();
  if (calculation.wants_forces) result.forces = forces(scf, calculation.symmetry);
  if (calculation.wants_stress) result.stress = stress(scf, calculation.symmetry);
  if (calculation.wants_potentials) describe_potentials(scf, result);
  result.planar_potential = planar_potential(scf.H->problem(), scf.rho_out, calculation);
  if (const auto& cube = calculation.long_range.makov_payne) {
    result.makov_payne = makov_payne_correction(scf.H->problem(), scf.rho_out, *cube);
  }
  converge_empty_bands(scf, calculation);
  describe_bands(scf.H->basis(), scf, calculation.electrons.n_bands, result);
  if (calculation.wants_projections) {
    const auto psi = scf.bands.psi.view().slice(1, 0, calculation.electrons.n_bands);
    result.projections = project_on_atoms(*scf.H, psi, calculation.symmetry);
  }
  return result;
}

GroundState conclude(const std::shared_ptr<const Basis>& basis, ScfSolution scf,
                     const Calculation& calculation, const RunHooks& hooks,
                     DensityCoefficients blank) {
  const auto storage =
      std::make_shared<std::pair<std::shared_ptr<const Basis>, ScfSolution>>(basis, std::move(scf));
  ScfSolution& kept = storage->second;
  GroundState result = complete(kept, calculation, std::move(blank));
  result.stopped = !kept.converged && hooks.should_stop();
  kept.H.reset();
  result.storage = storage;
  return result;
}

}  // namespace swell
