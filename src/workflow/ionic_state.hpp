// Where a relaxation or a molecular dynamics stands, on the host and in Hartree atomic units.
#pragma once

#include <optional>
#include <vector>

#include "crystal/crystal.hpp"

namespace swell {

/// One geometry, and what its SCF found.
struct IonicStep {
  Crystal crystal;
  double energy = 0;
  /// Cartesian; those of fixed coordinates are 0.
  std::vector<Vec3> forces;
  std::optional<Mat3> stress;
  int scf_steps = 0;
  /// In a relaxation: false if the step went uphill, so that the next starts from an earlier one.
  bool accepted = true;
  /// In a dynamics: Cartesian, at this geometry.
  std::vector<Vec3> velocities;
};

/// All that the optimiser and the integrator remember. The Hessian is rebuilt from the steps, and
/// random numbers are seeded by their count.
struct IonicState {
  std::vector<IonicStep> steps;
  /// The geometry whose SCF comes next; once converged, that of the last step.
  Crystal next;
  /// In a relaxation: the farthest that an atom may move in one step.
  double trust_radius = 0;
  /// The relaxation has met its thresholds, or the dynamics has made all its steps.
  bool finished = false;
};

}  // namespace swell
