// The root writes the files. The other ranks hand it their orbitals, and their parts of the mixer's
// steps, piece by piece as it asks for them.
#pragma once

#include <functional>

#include "core/communicator.hpp"
#include "scf/results.hpp"

namespace swell {

/// Calls `write` on the root, where for that time `state` fetches as if it were on its own. A
/// WriteError from it leaves the ranks in step.
void write_on_root(const Communicator& ranks, GroundState& state,
                   const std::function<void()>& write);

}  // namespace swell
