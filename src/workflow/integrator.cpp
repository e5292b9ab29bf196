#include "workflow/integrator.hpp"

#include <cmath>
#include <random>

#include "core/units.hpp"

namespace swell {
namespace {

/// Each step has its own stream, so that a restarted run draws the same numbers.
std::mt19937_64 random_stream(Index step) {
  std::seed_seq seed{step};
  return std::mt19937_64{seed};
}

std::vector<Vec3> scaled(std::vector<Vec3> velocities, double factor) {
  for (Vec3& v : velocities) v = factor * v;
  return velocities;
}

}  // namespace

Integrator::Integrator(const MotionOptions& options, const std::vector<Atom>& atoms,
                       const std::vector<Species>& species)
    : options_{options}, dynamics_{options.dynamics.value()} {
  for (const Atom& atom : atoms) masses_.push_back(species[atom.species].mass * units::dalton);
  for (const Int3 free : options.movable) n_fixed_ += 3 - dot(free, free);
}

int Integrator::degrees_of_freedom() const {
  return 3 * static_cast<int>(masses_.size()) - (n_fixed_ > 0 ? n_fixed_ : 3);
}

double Integrator::kinetic_energy(const std::vector<Vec3>& velocities) const {
  double energy = 0;
  for (std::size_t a = 0; a < masses_.size(); ++a) {
    energy += masses_[a] * dot(velocities[a], velocities[a]) / 2;
  }
  return energy;
}

double Integrator::temperature(const std::vector<Vec3>& velocities) const {
  return degrees_of_freedom() > 0 ? 2 * kinetic_energy(velocities) / degrees_of_freedom() : 0;
}

std::vector<Vec3> Integrator::constrained(std::vector<Vec3> velocities) const {
  if (n_fixed_ > 0) return masked(velocities, options_.movable);
  Vec3 momentum{};
  double mass = 0;
  for (std::size_t a = 0; a < masses_.size(); ++a) {
    momentum += masses_[a] * velocities[a];
    mass += masses_[a];
  }
  for (Vec3& v : velocities) v -= momentum / mass;
  return velocities;
}

/// Those given, after the thermostat; or else Maxwell's at exactly the thermostat's temperature; or
/// else none.
std::vector<Vec3> Integrator::first_velocities() const {
  if (const std::vector<Vec3>& given = dynamics_.velocities; !given.empty()) {
    return scaled(given, rescaling(temperature(given), 1));
  }
  std::vector<Vec3> velocities(masses_.size());
  if (dynamics_.thermostat == Thermostat::none || degrees_of_freedom() == 0) return velocities;
  std::mt19937_64 random = random_stream(0);
  std::normal_distribution<double> normal;
  for (std::size_t a = 0; a < masses_.size(); ++a) {
    velocities[a] = Vec3{normal(random), normal(random), normal(random)} / std::sqrt(masses_[a]);
  }
  velocities = constrained(velocities);
  return scaled(velocities, std::sqrt(dynamics_.temperature / temperature(velocities)));
}

/// λ. Berendsen et al., J. Chem. Phys. 81, 3684 (1984); Bussi, Donadio and Parrinello,
/// J. Chem. Phys. 126, 014101 (2007), eq. A7.
double Integrator::rescaling(double present_temperature, Index step) const {
  if (dynamics_.thermostat == Thermostat::none || dynamics_.thermostat == Thermostat::start_only) {
    return 1;
  }
  if (present_temperature == 0) return 1;
  const double ratio = dynamics_.temperature / present_temperature;
  if (dynamics_.thermostat == Thermostat::berendsen) {
    return std::sqrt(1 + (ratio - 1) / dynamics_.coupling_steps);
  }
  std::mt19937_64 random = random_stream(step);
  const int n = degrees_of_freedom();
  const double R = std::normal_distribution<double>{}(random);
  const double chi_squared = n > 1 ? std::chi_squared_distribution<double>{n - 1.0}(random) : 0;
  const double c = std::exp(-1.0 / dynamics_.coupling_steps);
  const double share = (1 - c) * ratio / n;
  return std::sqrt(square(std::sqrt(c) + R * std::sqrt(share)) + share * chi_squared);
}

/// v + F dt/2M
std::vector<Vec3> Integrator::kicked(std::vector<Vec3> velocities,
                                     const std::vector<Vec3>& forces) const {
  for (std::size_t a = 0; a < masses_.size(); ++a) {
    velocities[a] += dynamics_.time_step / (2 * masses_[a]) * forces[a];
  }
  return constrained(velocities);
}

// As in pw.x, the thermostat scales v_{n−½} by a λ that comes from the temperature of step n − 1.
void Integrator::advance(IonicState& state) const {
  IonicStep& step = state.steps.back();
  if (state.steps.size() == 1) {
    step.velocities = constrained(first_velocities());
  } else {
    const IonicStep& before = state.steps[state.steps.size() - 2];
    const double lambda = rescaling(temperature(before.velocities), std::ssize(state.steps));
    step.velocities = kicked(scaled(kicked(before.velocities, before.forces), lambda), step.forces);
  }
  const std::vector<Vec3> leaving = kicked(step.velocities, step.forces);
  state.next = step.crystal;
  for (std::size_t a = 0; a < masses_.size(); ++a) {
    state.next.atoms[a].position +=
        step.crystal.lattice.fractional(dynamics_.time_step * leaving[a]);
  }
  state.finished = std::ssize(state.steps) >= options_.max_steps;
}

}  // namespace swell
