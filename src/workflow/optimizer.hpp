// Relaxation of the atoms and the cell: a quasi-Newton method with a trust region.
#pragma once

#include <vector>

#include "crystal/symmetry.hpp"
#include "workflow/ionic_state.hpp"
#include "workflow/motion_options.hpp"

namespace swell {

/// H = E + pΩ if the cell moves, else E.
double enthalpy(const IonicStep& step, const RelaxOptions& options);

/// What the thresholds of a relaxation are held against.
struct Residuals {
  /// The change of the enthalpy since the last accepted step; 0 at the first.
  double energy = 0;
  /// The largest component.
  double force = 0;
  /// The largest component of σ − p that the cell can yield to.
  double stress = 0;
};

/// Of the last step.
Residuals residuals(const std::vector<IonicStep>& steps, const RelaxOptions& options);

/// The tolerance of the next SCF: the input's, tightened as the forces become small.
double scf_tolerance(const IonicState& state, const RelaxOptions& options, double loosest);

struct Optimizer {
  const MotionOptions& options;
  const Symmetry& symmetry;
  /// Covalent, per species.
  std::vector<double> radii;
  /// Differences of energy below this mean nothing.
  double noise = 0;

  /// Judges the last of the steps, then sets the next geometry or finds the relaxation finished.
  void advance(IonicState& state) const;
};

}  // namespace swell
