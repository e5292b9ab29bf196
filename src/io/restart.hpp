// What a job takes from the files of an earlier run.
#pragma once

#include "io/input.hpp"
#include "workflow/hooks.hpp"

namespace swell {

/// The checkpoint for a restart, or the density and orbitals that startingpot and startingwfc ask
/// for. It says what it takes, and warns of what is not there. Throws InputError for a file that is
/// damaged or of another system.
SavedState find_saved_state(const Job& job);

}  // namespace swell
