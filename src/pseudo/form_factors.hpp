// Fourier transforms of a pseudopotential's radial functions, tabulated at the `n_q` points
// q = 0, step, 2 step, … They hold the 4π of the angular integral but no factor of the volume.
// Tables of several functions are indexed [function][q].
#pragma once

#include <vector>

#include "core/types.hpp"
#include "pseudo/pseudopotential.hpp"

namespace swell {

/// In 1/bohr.
inline constexpr double form_factor_step = 0.01;

/// 4π ∫ r (rV + Z erf r) j₀(qr) dr. The rest of V(q) is −4πZ exp(−q²/4) / q².
std::vector<double> short_range_potential_table(const Pseudopotential& pseudo, Index n_q);

/// 4π ∫ r (rV + Z) dr: the finite, non-Coulomb part of V(q = 0).
double potential_average(const Pseudopotential& pseudo);

/// 4π ∫ r² ρ_core j₀(qr) dr; zeros without a core correction.
std::vector<double> core_density_table(const Pseudopotential& pseudo, Index n_q);

/// 4π ∫ r² ρ_atom j₀(qr) dr
std::vector<double> atomic_density_table(const Pseudopotential& pseudo, Index n_q);

/// 4π ∫ r² β_i j_l(qr) dr for each projector.
std::vector<double> projector_tables(const Pseudopotential& pseudo, Index n_q);

/// 4π ∫ r² χ j_l(qr) dr for each atomic orbital.
std::vector<double> orbital_tables(const Pseudopotential& pseudo, Index n_q);

/// 4π ∫ r² Q_ij^L j_L(qr) dr for each augmentation channel; empty if norm-conserving.
std::vector<double> augmentation_tables(const Pseudopotential& pseudo, Index n_q);

}  // namespace swell
