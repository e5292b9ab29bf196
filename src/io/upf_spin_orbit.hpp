// Fully relativistic files in a run without spin-orbit coupling.
#pragma once

#include "io/upf_contents.hpp"

namespace swell::upf {

/// Replaces each pair j = l ± ½ of a norm-conserving potential's projectors and orbitals by its
/// average over the 2j + 1 states. Refuses what cannot be averaged.
void average_over_j(const Field& header, Contents& contents);

}  // namespace swell::upf
