// Densities and orbitals between the device and the form in which they are saved, or another basis.
// Coefficients are matched by Miller index, so the device, the ranks, the order and the cutoff may
// all have changed. Plane waves beyond the new basis are dropped, and missing ones are zero.
#pragma once

#include "hamiltonian/term.hpp"
#include "scf/results.hpp"

namespace swell {

/// The Miller indices, and zeros for the coefficients. Any thread may ask.
DensityCoefficients blank_density(const Basis& basis);

/// Fills the `blank`, which it makes if there is none.
DensityCoefficients fetch_density(const Basis& basis, const Density& rho,
                                  DensityCoefficients blank = {});

Density load_density(const Basis& basis, const DensityCoefficients& saved);

/// Gives the orbitals without their padding and the storage factor of real ones. The basis and the
/// orbitals must stay.
OrbitalSource orbital_source(const Basis& basis, ConstOrbitalView psi);

/// At most n_bands of the saved orbitals, which a new cutoff leaves no longer orthonormal. Each
/// rank fetches only some of the bands, so the source must serve it on its own.
Orbitals load_orbitals(const Basis& basis, Index n_bands, const OrbitalSource& saved);

/// The same from a basis with the same k-points and ranks, without leaving the device.
Orbitals carry_orbitals(const Basis& from, ConstOrbitalView psi, const Basis& to);

}  // namespace swell
