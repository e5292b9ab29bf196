#include "pseudo/radial_mesh.hpp"

#include <algorithm>
#include <numeric>

namespace swell {

std::vector<double> integration_weights(const RadialMesh& mesh, Index n_points) {
  std::vector<double> weights(n_points);
  for (Index i = 0; i < n_points; ++i) weights[i] = i % 2 == 1 ? 4.0 / 3 : 2.0 / 3;
  weights.front() = weights.back() = 1.0 / 3;
  if (n_points % 2 == 0) {
    // The odd interval at the end lies under the parabola through the last three points.
    weights[n_points - 3] = 5.0 / 4;
    weights[n_points - 2] = 1;
    weights[n_points - 1] = 5.0 / 12;
  }
  for (Index i = 0; i < n_points; ++i) weights[i] *= mesh.dr[i];
  return weights;
}

double integrate(const RadialMesh& mesh, const RadialFunction& f, Index n_points) {
  const auto weights = integration_weights(mesh, n_points);
  return std::inner_product(weights.begin(), weights.end(), f.begin(), 0.0);
}

Index points_within_tail_radius(const RadialMesh& mesh) {
  constexpr double tail_radius = 10;
  const Index inside = std::upper_bound(mesh.r.begin(), mesh.r.end(), tail_radius) - mesh.r.begin();
  const Index n_points = std::min(inside + 1, mesh.size());
  return n_points % 2 == 1 ? n_points : n_points - 1;
}

}  // namespace swell
