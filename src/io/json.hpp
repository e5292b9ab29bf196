// A run's results for scripts, in the units that pw.x prints. docs/usage.md lists the keys.
#pragma once

#include <string>

#include "io/input.hpp"
#include "scf/results.hpp"

namespace swell {

/// Of a converged run.
std::string results_as_json(const Job& job, const GroundState& state);

}  // namespace swell
