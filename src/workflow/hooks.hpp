// How a run is started, watched, saved and stopped from outside. All data here are on the host.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "scf/calculation.hpp"
#include "scf/results.hpp"
#include "workflow/ionic_state.hpp"

namespace swell {

/// What an earlier run left to start from. Any part may be empty, and be of another cutoff.
struct SavedState {
  DensityCoefficients density;
  /// Roughly how wrong the energy of that density is.
  std::optional<double> error;
  /// For each spin and k-point of this run.
  OrbitalSource orbitals;
  /// Of the SCF that this run continues.
  std::vector<ScfStep> history;
  MixerHistory mixer;
  /// The rest is of its next geometry if there is a history, else of its last step.
  std::optional<IonicState> ions;
};

/// A run as it stands. It is valid only until the run goes on.
struct Snapshot {
  /// With the present geometry.
  const Calculation& calculation;
  GroundState state;
};

/// With several ranks, all must fetch the same checkpoints and stop at the same point.
struct RunHooks {
  SavedState start;
  /// Called after each SCF step with all steps so far.
  std::function<void(const std::vector<ScfStep>&)> on_step = [](const std::vector<ScfStep>&) {};
  /// Called wherever the run could be continued from. Nothing leaves the device unless the hook
  /// calls `fetch`.
  std::function<void(const std::function<Snapshot()>& fetch)> offer_checkpoint =
      [](const std::function<Snapshot()>&) {};
  /// Once true, it stays so, and the run returns at the next such point.
  std::function<bool()> should_stop = [] { return false; };
};

}  // namespace swell
