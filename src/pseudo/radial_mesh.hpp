// The mesh on which a pseudopotential is tabulated, and integrals over it.
#pragma once

#include <vector>

#include "core/types.hpp"

namespace swell {

/// One value per point of a RadialMesh.
using RadialFunction = std::vector<double>;

/// Increasing radii, of which the first may be 0.
struct RadialMesh {
  RadialFunction r;
  /// dr/di
  RadialFunction dr;

  Index size() const { return std::ssize(r); }
};

/// The w_i of ∫ f dr = Σ w_i f_i over the first `n_points` (three or more), by Simpson's rule.
std::vector<double> integration_weights(const RadialMesh& mesh, Index n_points);

/// ∫ f dr over the first `n_points`.
double integrate(const RadialMesh& mesh, const RadialFunction& f, Index n_points);

/// The points over which pw.x integrates functions with a tail: an odd number that ends at
/// 10 bohr. Tails of tabulated potentials are noisy, so this is part of the answer.
Index points_within_tail_radius(const RadialMesh& mesh);

}  // namespace swell
