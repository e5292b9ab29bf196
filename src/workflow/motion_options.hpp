// How the ions move, with every default resolved, in Hartree atomic units.
#pragma once

#include <optional>
#include <vector>

#include "core/vec3.hpp"

namespace swell {

/// The changes that a cell may undergo.
struct CellFreedom {
  enum class Conserved { nothing, volume, area };

  /// For each of these matrices N, Σ N_ij a_ij keeps its value; a_ij is component j of vector i.
  std::vector<Mat3> held;
  /// The area is that of a₁ and a₂, projected on the xy plane.
  Conserved conserved = Conserved::nothing;
};

struct CellOptions {
  double pressure = 0;
  /// Of each component of the stress that the cell can yield to.
  double stress_tolerance = 0;
  CellFreedom freedom;
  /// The lengths of the final cell's FFT grid are multiples of these.
  Int3 grid_divisors{1, 1, 1};
};

struct RelaxOptions {
  /// Of the change in the last step.
  double energy_tolerance = 0;
  /// Of each component.
  double force_tolerance = 0;
  /// The SCF's tolerance may be divided by up to this.
  double most_tightening = 1;
  /// Present if the cell moves.
  std::optional<CellOptions> cell;
};

enum class Thermostat { none, start_only, berendsen, stochastic_rescaling };

struct DynamicsOptions {
  double time_step = 0;
  /// Cartesian. If there are none, the ions start at rest, or at the thermostat's temperature.
  std::vector<Vec3> velocities;
  Thermostat thermostat = Thermostat::none;
  /// k_B T
  double temperature = 0;
  /// The thermostat's relaxation time, in steps.
  int coupling_steps = 1;
};

struct MotionOptions {
  /// Of geometries at which an SCF is solved.
  int max_steps = 50;
  /// Per atom; 0 holds a Cartesian component still.
  std::vector<Int3> movable;
  /// One of the two is present.
  std::optional<RelaxOptions> relaxation;
  std::optional<DynamicsOptions> dynamics;

  bool moves_cell() const { return relaxation && relaxation->cell; }
};

/// Zeroes the components that may not move.
inline std::vector<Vec3> masked(std::vector<Vec3> vectors, const std::vector<Int3>& movable) {
  for (std::size_t atom = 0; atom < vectors.size(); ++atom) {
    for (int axis = 0; axis < 3; ++axis) {
      if (movable[atom][axis] == 0) vectors[atom][axis] = 0;
    }
  }
  return vectors;
}

}  // namespace swell
