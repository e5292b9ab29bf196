// Densities and orbitals between the device and the form in which they are saved. Coefficients are
// matched by Miller index, so the device, the order and the cutoff may all have changed.
#pragma once

#include <functional>

#include "hamiltonian/term.hpp"
#include "scf/results.hpp"

namespace swell {

DensityCoefficients fetch_density(const Basis& basis, const Density& rho);

/// Plane waves beyond the basis are dropped, and missing ones are zero.
Density load_density(const Basis& basis, const DensityCoefficients& saved);

/// The bands of one block, without the padding and the storage factor of real orbitals.
OrbitalCoefficients fetch_orbitals(const Basis& basis, ConstOrbitalView orbitals, Index block);

/// At most n_bands of the saved orbitals, which a new cutoff leaves no longer orthonormal.
Orbitals load_orbitals(const Basis& basis, Index n_bands,
                       const std::function<OrbitalCoefficients(int spin, int k)>& saved);

}  // namespace swell
