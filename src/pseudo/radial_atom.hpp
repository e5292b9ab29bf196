// The free pseudo-atom, as a starting point for pseudopotentials that come without one.
#pragma once

#include <vector>

#include "pseudo/pseudopotential.hpp"

namespace swell {

/// The spherical, unpolarised, neutral LDA atom, on the pseudopotential's mesh.
struct RadialAtom {
  std::vector<AtomicOrbital> orbitals;
  /// Of each orbital, to a few mHa.
  std::vector<double> energies;
  /// 4πr² ρ(r)
  RadialFunction density;
  bool converged = false;
};

/// For a norm-conserving potential of a known element.
RadialAtom solve_radial_atom(const Pseudopotential& pseudo);

/// Gives such a potential its atom's orbitals if it has none, and likewise its density.
void add_missing_atomic_states(Pseudopotential& pseudo);

}  // namespace swell
