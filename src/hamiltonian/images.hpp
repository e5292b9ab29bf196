// Takes away the Coulomb interaction of a molecule or a layer with its periodic images.
//
// The kernel 4π/G² gains w(G), and the energy (Ω/2) Σ w |ρ − ρ_ion|². The three parts of that
// square are terms that bear the names of those which they correct: hartree, local and ewald.
#pragma once

#include <memory>
#include <vector>

#include "hamiltonian/long_range.hpp"
#include "hamiltonian/term.hpp"

namespace swell {

/// pw.x's α: the first of 2.8, 2.7, … 0.1 for which the G up to `reach` hold the energy of a charge
/// with the potential erf(√α r)/r to 1e-7 Ry.
double sharpest_gaussian(double reach, double charge);

/// 1/r ends at the Wigner-Seitz cell, which must be twice as wide as the molecule. No stress.
std::vector<std::unique_ptr<DensityTerm>> molecule_terms(const Basis& basis, const Ions& ions,
                                                         const MartynaTuckerman& method);

/// 1/r ends at |z| = ℓ, half the cell's height.
/// Sohier, Calandra and Mauri, Phys. Rev. B 96, 075448 (2017).
std::vector<std::unique_ptr<DensityTerm>> layer_terms(const Basis& basis, const Ions& ions);

}  // namespace swell
