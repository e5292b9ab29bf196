// Spherical Bessel transforms of many radial functions at once.
#pragma once

#include <vector>

#include "core/types.hpp"
#include "pseudo/radial_mesh.hpp"

namespace swell {

struct BesselIntegrand {
  /// At most 6.
  int l = 0;
  RadialFunction f;
};

/// F(q) = 4π ∫ f(r) j_l(qr) dr over the first `n_points` of the mesh, at q = 0, step, 2 step, …,
/// indexed [integrand][q].
std::vector<double> bessel_transform(const RadialMesh& mesh, Index n_points,
                                     std::vector<BesselIntegrand> integrands, double step,
                                     Index n_q);

}  // namespace swell
