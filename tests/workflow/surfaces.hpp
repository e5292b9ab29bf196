// Energy surfaces that cost next to nothing, with the structures that they describe.
#pragma once

#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "core/units.hpp"
#include "workflow/ionic_state.hpp"

namespace swell::test {

/// A sum over atoms of a function of the vectors to their neighbours.
struct Surface {
  double cutoff;
  /// Returns the atom's energy, and adds its derivatives by those vectors.
  std::function<double(const std::vector<Vec3>& bonds, std::vector<Vec3>& slopes)> site_energy;

  IonicStep operator()(const Crystal& crystal) const {
    IonicStep step{.crystal = crystal, .forces = std::vector<Vec3>(crystal.atoms.size())};
    Mat3 virial{};
    for (std::size_t a = 0; a < crystal.atoms.size(); ++a) {
      std::vector<Vec3> bonds;
      std::vector<std::size_t> ends;
      for (std::size_t b = 0; b < crystal.atoms.size(); ++b) {
        const Vec3 nearest = folded(crystal.atoms[b].position - crystal.atoms[a].position);
        for (int i = 0; i < 125; ++i) {
          const Vec3 r = crystal.lattice.cartesian(
              nearest + to_real(Int3{i % 5 - 2, i / 5 % 5 - 2, i / 25 - 2}));
          if (norm(r) == 0 || norm(r) >= cutoff) continue;
          bonds.push_back(r);
          ends.push_back(b);
        }
      }
      std::vector<Vec3> slopes(bonds.size());
      step.energy += site_energy(bonds, slopes);
      for (std::size_t i = 0; i < bonds.size(); ++i) {
        step.forces[a] += slopes[i];
        step.forces[ends[i]] -= slopes[i];
        virial -= outer(bonds[i], slopes[i]);
      }
    }
    step.stress = virial / crystal.lattice.volume();
    return step;
  }
};

/// Stillinger and Weber, Phys. Rev. B 31, 5262 (1985). Diamond has bonds of 2^(1/6) σ and the
/// energy −2ε per atom.
inline constexpr double silicon_sigma = 2.0951 * units::angstrom;
inline constexpr double silicon_epsilon = 2.1683 * units::electronvolt;

inline double silicon_site(const std::vector<Vec3>& bonds, std::vector<Vec3>& slopes) {
  double energy = 0;
  for (std::size_t i = 0; i < bonds.size(); ++i) {
    const double x = norm(bonds[i]) / silicon_sigma;
    const Vec3 u = bonds[i] / norm(bonds[i]);
    const double fade = silicon_epsilon * 7.049556277 / 2 * std::exp(1 / (x - 1.8));
    const double core = 0.6022245584 / std::pow(x, 4);
    energy += fade * (core - 1);
    slopes[i] += fade * (-4 * core / x - (core - 1) / square(x - 1.8)) / silicon_sigma * u;
    for (std::size_t j = 0; j < bonds.size(); ++j) {
      if (j == i) continue;
      const Vec3 v = bonds[j] / norm(bonds[j]);
      const double y = norm(bonds[j]) / silicon_sigma;
      const double weight = silicon_epsilon * 21 * std::exp(1.2 / (x - 1.8) + 1.2 / (y - 1.8));
      const double bend = dot(u, v) + 1.0 / 3;
      energy += weight * square(bend) / 2;
      slopes[i] += weight * bend / silicon_sigma *
                   (2 / x * (v - dot(u, v) * u) - 1.2 * bend / square(x - 1.8) * u);
    }
  }
  return energy;
}

/// Copper in the second-moment approximation, faded out by a Gaussian-like factor.
inline double copper_site(const std::vector<Vec3>& bonds, std::vector<Vec3>& slopes) {
  const double r0 = 2.556 * units::angstrom;
  const auto decay = [&](Vec3 bond, double rate, double& slope) {
    const double x = norm(bond) / r0;
    const double value = std::exp(-rate * (x - 1) - std::pow(x / 1.6, 16));
    slope = value * (-rate - 16 * std::pow(x / 1.6, 16) / x) / r0 / norm(bond);
    return value;
  };
  const double repulsion = 0.0855 * units::electronvolt;
  const double hopping = 1.224 * units::electronvolt;
  double slope = 0;
  double moment = 1e-30;
  for (const Vec3 bond : bonds) moment += decay(bond, 4.556, slope);
  double energy = -hopping * std::sqrt(moment);
  for (std::size_t i = 0; i < bonds.size(); ++i) {
    energy += repulsion * decay(bonds[i], 10.96, slope);
    slopes[i] += repulsion * slope * bonds[i];
    decay(bonds[i], 4.556, slope);
    slopes[i] -= hopping / (2 * std::sqrt(moment)) * slope * bonds[i];
  }
  return energy;
}

inline const Surface silicon{1.8 * silicon_sigma, silicon_site};
inline const Surface copper{9.7, copper_site};

/// Cubes of side `a`, each with the motif on the four points of the fcc lattice.
inline Crystal fcc_cubes(double a, Int3 n, const std::vector<Vec3>& motif) {
  Crystal crystal{{a * Mat3{{1.0 * n.x, 0, 0}, {0, 1.0 * n.y, 0}, {0, 0, 1.0 * n.z}}}};
  for (int i = 0; i < n.x * n.y * n.z; ++i) {
    const Vec3 corner = to_real(Int3{i % n.x, i / n.x % n.y, i / (n.x * n.y)});
    for (const Vec3 point : {Vec3{}, Vec3{0, 0.5, 0.5}, Vec3{0.5, 0, 0.5}, Vec3{0.5, 0.5, 0}}) {
      for (const Vec3 site : motif) {
        crystal.atoms.push_back({0, crystal.lattice.fractional(a * (corner + point + site))});
      }
    }
  }
  return crystal;
}

inline const double silicon_constant = 4 / std::sqrt(3.0) * std::pow(2, 1.0 / 6) * silicon_sigma;

inline Crystal diamond(Int3 n = {1, 1, 1}, double a = silicon_constant) {
  return fcc_cubes(a, n, {{}, {0.25, 0.25, 0.25}});
}

/// Each coordinate moves by up to `distance`, and each component of the strain is up to `strain`.
inline Crystal rattled(Crystal crystal, double distance, double strain, unsigned seed) {
  std::mt19937 random{seed};
  std::uniform_real_distribution<double> uniform{-1, 1};
  const auto draw = [&] { return Vec3{uniform(random), uniform(random), uniform(random)}; };
  for (Atom& atom : crystal.atoms) atom.position += crystal.lattice.fractional(distance * draw());
  crystal.lattice.vectors =
      crystal.lattice.vectors * (identity3() + strain * Mat3{draw(), draw(), draw()});
  return crystal;
}

}  // namespace swell::test
