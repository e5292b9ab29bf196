// The lowest solutions of a radial Schrödinger equation with a separable potential.
#pragma once

#include <vector>

#include "core/executor.hpp"
#include "pseudo/radial_mesh.hpp"

namespace swell {

/// H = T + Σ_ij |β_i⟩ D_ij ⟨β_j| for one l, in an orthonormal basis in which T is tridiagonal.
struct RadialHamiltonian {
  std::vector<double> diagonal;
  std::vector<double> off_diagonal;
  std::vector<RadialFunction> projectors;
  std::vector<double> coupling;
};

struct RadialState {
  double energy = 0;
  /// Of unit length; the sign is arbitrary.
  RadialFunction vector;
};

/// Replaces `states` by as many of the lowest eigenstates, in order. Those that have a vector
/// already serve as a guess.
void update_lowest_states(const Executor& exec, const RadialHamiltonian& hamiltonian,
                          std::vector<RadialState>& states);

}  // namespace swell
