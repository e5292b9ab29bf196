// How many plane waves a pseudopotential needs.
#pragma once

#include "pseudo/pseudopotential.hpp"

namespace swell {

/// The least cutoff beyond which the free atom's orbitals hold less than `tolerance` of kinetic
/// energy per electron, which is about the error of the total energy. Rappe, Rabe, Kaxiras and
/// Joannopoulos, Phys. Rev. B 41, 1227 (1990). It is 0 without occupied orbitals.
double estimate_wave_cutoff(const Pseudopotential& pseudo, double tolerance);

}  // namespace swell
