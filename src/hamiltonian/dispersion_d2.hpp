#pragma once

#include "hamiltonian/ionic_term.hpp"
#include "hamiltonian/long_range.hpp"

namespace swell {

/// E = −(s₆/2) Σ′ √(C₆ₐ C₆ᵦ) r⁻⁶ / [1 + exp(−20 (r / (Rₐ + Rᵦ) − 1))]
IonicEnergy d2_energy(const Basis& basis, const Ions& ions, const GrimmeD2& d2);

}  // namespace swell
