#pragma once

#include "hamiltonian/ionic_term.hpp"

namespace swell {

/// Point ions in a neutralising background. With Gaussians ρ_g of the ions' charges,
///   E = E_Hartree[ρ_g] + ½ Σ′ Z_a Z_b erfc(√α r)/r − √(α/π) Σ Z² − π (ΣZ)² / (2αΩ).
IonicEnergy ewald_energy(const Basis& basis, const Ions& ions);

}  // namespace swell
