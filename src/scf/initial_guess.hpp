// Where the SCF starts: free atoms.
#pragma once

#include "hamiltonian/superposition.hpp"
#include "scf/calculation.hpp"
#include "scf/eigensolver.hpp"

namespace swell {

/// The free atoms' valence densities.
Superposition atomic_densities(const KohnSham& problem);

/// Their sum, polarised as the species ask and scaled to the number of electrons.
Density initial_density(const KohnSham& problem, const Electrons& electrons);

/// All atomic orbitals, in the basis's form: spinors take each with either spin.
void evaluate_atomic_orbitals(const Basis& basis, const AtomicFunctions& orbitals, Batch batch,
                              OrbitalView out);

/// The lowest eigenpairs of H within the span of `guess`, or of the atomic orbitals if that is
/// empty. Random functions make up any lack.
Bands initial_bands(const Hamiltonian& H, Index n_bands, Orbitals guess);

}  // namespace swell
