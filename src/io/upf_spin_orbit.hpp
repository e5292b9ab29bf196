// Fully relativistic files.
#pragma once

#include "io/upf_contents.hpp"

namespace swell::upf {

/// Replaces each pair j = l ± ½ of a norm-conserving potential's projectors and orbitals by its
/// average over the 2j + 1 states. Refuses what cannot be averaged.
void average_over_j(const Field& header, Contents& contents);

/// For spin-orbit coupling: the projectors keep their j, and only the orbitals are averaged.
void keep_j(const Field& header, Contents& contents);

/// The part of a shell's states on which projectors a and b both act; 1 if they have no j.
double share_of_shell(const Pseudopotential& pseudo, std::size_t a, std::size_t b);

}  // namespace swell::upf
