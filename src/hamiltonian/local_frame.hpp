// Exchange and correlation see a noncollinear density, at each point, as a collinear one along m:
//   ρ± = (ρ ± μ) / 2,   μ = ±|m|,   V = (v₊ + v₋) / 2,   B = (m / μ) (v₊ − v₋) / 2.
// Kübler, Höck, Sticht and Williams, J. Phys. F 18, 469 (1988).
//
// The sign of μ is that of m along a fixed axis. It keeps ∇μ smooth where m passes through zero,
// so that parallel moments give the collinear result.
#pragma once

#include <algorithm>

#include "hamiltonian/ions.hpp"

namespace swell {

struct LocalFrame {
  double mu;
  /// m / μ
  Vec3 direction;
};

/// A zero axis gives μ = |m|.
SWELL_INLINE LocalFrame local_frame(Vec3 m, Vec3 axis) {
  const double mu = dot(m, axis) < 0 ? -norm(m) : norm(m);
  return {mu, std::abs(mu) > 1e-12 ? m / mu : Vec3{}};
}

inline Vec3 first_starting_moment(const Ions& ions) {
  for (const Atom& atom : ions.atoms()) {
    const Vec3 moment = ions.species(atom.species).starting_moment();
    if (norm(moment) > 1e-6) return moment;
  }
  return {};
}

/// The axis of the starting moments, or zero if they have none in common.
inline Vec3 common_axis(const Ions& ions) {
  const Vec3 axis = first_starting_moment(ions);
  const auto is_parallel = [&](const Atom& atom) {
    return norm(cross(axis, ions.species(atom.species).starting_moment())) < 1e-3;
  };
  return std::all_of(ions.atoms().begin(), ions.atoms().end(), is_parallel) ? axis : Vec3{};
}

}  // namespace swell
