// Molecular dynamics: Verlet's method, with thermostats that rescale the velocities.
#pragma once

#include <vector>

#include "pseudo/species.hpp"
#include "workflow/ionic_state.hpp"
#include "workflow/motion_options.hpp"

namespace swell {

class Integrator {
 public:
  Integrator(const MotionOptions& options, const std::vector<Atom>& atoms,
             const std::vector<Species>& species);

  /// Without fixed coordinates the centre of mass rests, which takes away three.
  int degrees_of_freedom() const;
  double kinetic_energy(const std::vector<Vec3>& velocities) const;
  /// k_B T
  double temperature(const std::vector<Vec3>& velocities) const;

  /// Gives the last of the steps its velocities, and sets the next geometry.
  void advance(IonicState& state) const;

 private:
  std::vector<Vec3> constrained(std::vector<Vec3> velocities) const;
  std::vector<Vec3> first_velocities() const;
  std::vector<Vec3> kicked(std::vector<Vec3> velocities, const std::vector<Vec3>& forces) const;
  double rescaling(double present_temperature, Index step) const;

  const MotionOptions& options_;
  const DynamicsOptions& dynamics_;
  std::vector<double> masses_;
  int n_fixed_ = 0;
};

}  // namespace swell
