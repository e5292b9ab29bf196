// The energy of a solution and its derivatives.
#pragma once

#include <vector>

#include "scf/scf.hpp"

namespace swell {

/// The Kohn-Sham energy of the orbitals, term by term, with −TS last if there is smearing. Terms
/// of one name are added up.
std::vector<EnergyTerm> energy_terms(const ScfSolution& solution);

/// Symmetrised, and with their mean removed.
Forces forces(const ScfSolution& solution, const Symmetry& symmetry);

/// σ = −(1/Ω) ∂E/∂ε at a fixed set of plane waves, symmetrised.
Mat3 stress(const ScfSolution& solution, const Symmetry& symmetry);

}  // namespace swell
