// What the converged density says about a slab or a charged molecule.
#pragma once

#include <optional>

#include "hamiltonian/kohn_sham.hpp"
#include "scf/calculation.hpp"
#include "scf/results.hpp"

namespace swell {

/// Along the axis of the sawtooth, along z for an isolated layer, or else along the one axis that
/// crosses a vacuum. Nothing for a bulk crystal, a wire or a molecule.
std::optional<PlanarPotential> planar_potential(const KohnSham& problem, const Density& rho,
                                                const Calculation& calculation);

/// M q²/2a − (2π/3a³)(qQ − p²), with the charge q, the dipole p and Q = ∫ r² ρ taken about the
/// centre of the ions' charge.
double makov_payne_correction(const KohnSham& problem, const Density& rho, const MakovPayne& cube);

}  // namespace swell
