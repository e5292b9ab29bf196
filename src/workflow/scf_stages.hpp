// The stages of one SCF under a run's hooks, for every workflow that solves one or many. They run
// on the basis's device, so call them from behind a gpu_twin entry.
#pragma once

#include <memory>

#include "scf/memory_plan.hpp"
#include "scf/scf.hpp"
#include "workflow/hooks.hpp"

namespace swell {

std::shared_ptr<const Basis> make_basis(const Executor& exec, const Lattice& lattice,
                                        const Lattice& reference,
                                        const Discretization& discretization,
                                        const MemoryPlan& plan);

/// The calculation's energy functional. It refers to the basis and to the calculation's species.
std::unique_ptr<const KohnSham> place_atoms(const Basis& basis, const Calculation& calculation);

/// Throws InputError unless the saved occupancies fit the problem's projectors.
Density load_density(const KohnSham& problem, const DensityCoefficients& saved);

/// Puts a saved state on the device. Free atoms make up what it lacks.
ScfStart starting_point(const KohnSham& problem, const Calculation& calculation,
                        const SavedState& saved);

/// solve_scf, which reports each step, offers checkpoints and stops when asked.
ScfSolution run_scf(const KohnSham& problem, const Calculation& calculation, ScfStart start,
                    const RunHooks& hooks);

/// The energies, bands and density, and what an unconverged loop needs to go on. The orbitals and
/// the mixer's steps are fetched on demand, so `scf` must stay as and where it is until then.
/// `blank` is as for fetch_density.
GroundState describe(const ScfSolution& scf, const Calculation& calculation,
                     DensityCoefficients blank = {});

/// The same, with the forces, stress and empty bands that a converged calculation asks for.
GroundState complete(ScfSolution& scf, const Calculation& calculation,
                     DensityCoefficients blank = {});

/// The same again, but the result takes over the orbitals, and needs neither the KohnSham nor
/// anything else to stay.
GroundState conclude(const std::shared_ptr<const Basis>& basis, ScfSolution scf,
                     const Calculation& calculation, const RunHooks& hooks,
                     DensityCoefficients blank = {});

}  // namespace swell
