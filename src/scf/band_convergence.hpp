// Bands that are wanted for their own sake, and not just for the density.
#pragma once

#include <functional>
#include <vector>

#include "scf/eigensolver.hpp"

namespace swell {

struct BandConvergence {
  /// Blocks that still had a band to converge when the passes ran out or were stopped.
  Index n_unconverged = 0;
  /// Of H, per band.
  double applications = 0;
};

/// Improves the bands until a pass lowers none by more than its target, leaving finished batches
/// alone. Bands from `n_wanted` on are a buffer: they need only be seen to stay above the others.
/// `gains` holds those of the last pass, or infinities. Tables are [block][band].
BandConvergence converge_bands(
    const Hamiltonian& H, Bands& bands, Index n_wanted, const std::vector<double>& targets,
    std::vector<double>& gains, const std::function<bool()>& should_stop = [] { return false; });

}  // namespace swell
