// Bands that are wanted for their own sake, and not just for the density.
#pragma once

#include <functional>

#include "scf/eigensolver.hpp"

namespace swell {

struct BandConvergence {
  /// Blocks that still had a band to converge when the passes ran out or were stopped.
  Index n_unconverged = 0;
  /// Of H, per band.
  double applications = 0;
};

/// Improves the bands until a pass lowers none of the first `n_wanted` by more than `target`,
/// leaving finished batches alone. The others are a buffer, which grows if it is too thin.
BandConvergence converge_bands(const Hamiltonian& H, Bands& bands, Index n_wanted, double target,
                               const std::function<bool()>& should_stop);

}  // namespace swell
