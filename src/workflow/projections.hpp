// How much of each band lies in each atomic orbital.
//
// The orbitals φ of all atoms are made orthonormal after Löwdin, J. Chem. Phys. 18, 365 (1950):
//   φ̃ = φ O^(−1/2),  O = ⟨φ|S|φ⟩.
#pragma once

#include <vector>

#include "hamiltonian/hamiltonian.hpp"

namespace swell {

/// |⟨φ̃|S|ψ⟩|² as [spin][k][band][orbital], averaged over the images of ψ under `group`. The
/// orbitals come by atom, then by shell, then by m.
std::vector<double> project_on_atoms(const Hamiltonian& H, ConstOrbitalView psi,
                                     const Symmetry& group);

}  // namespace swell
