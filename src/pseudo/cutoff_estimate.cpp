#include "pseudo/cutoff_estimate.hpp"

#include <algorithm>
#include <cmath>

#include "pseudo/bessel_transform.hpp"

namespace swell {
namespace {

/// The far part of a logarithmic mesh is too coarse for j_l(qr) at large q.
RadialMesh even_mesh(double reach) {
  constexpr int n_points = 1001;
  RadialMesh mesh{.dr = RadialFunction(n_points, reach / n_points)};
  for (int i = 0; i < n_points; ++i) mesh.r.push_back(i * reach / n_points);
  return mesh;
}

/// r²χ on another mesh. It fades out, as an abrupt end would have kinetic energy at every q.
RadialFunction integrand(const RadialFunction& r_chi, const RadialFunction& from,
                         const RadialFunction& to) {
  RadialFunction f;
  for (const double r : to) {
    const Index i = std::upper_bound(from.begin() + 1, from.end() - 1, r) - from.begin();
    const double value =
        std::lerp(r_chi[i - 1], r_chi[i], (r - from[i - 1]) / (from[i] - from[i - 1]));
    f.push_back(r * value * std::exp(-std::pow(1.4 * r / to.back(), 6)));
  }
  return f;
}

}  // namespace

double estimate_wave_cutoff(const Pseudopotential& pseudo, double tolerance) {
  constexpr double step = 0.05;
  constexpr Index n_q = 600;
  const RadialMesh mesh = even_mesh(std::min(pseudo.mesh.r.back(), 10.0));
  std::vector<BesselIntegrand> integrands;
  double electrons = 0;
  for (const AtomicOrbital& orbital : pseudo.orbitals) {
    integrands.push_back({orbital.l, integrand(orbital.r_chi, pseudo.mesh.r, mesh.r)});
    electrons += orbital.occupation;
  }
  if (electrons == 0) return 0;
  const std::vector<double> chi = bessel_transform(mesh, mesh.size(), integrands, step, n_q);

  // ΔT(Q) = Σ f (2π)⁻³ ∫_Q^∞ ½q² χ(q)² q² dq
  double residual = 0;
  for (Index i = n_q - 1; i > 0; --i) {
    const double q = step * static_cast<double>(i);
    for (Index n = 0; n < std::ssize(integrands); ++n) {
      residual += pseudo.orbitals[n].occupation * square(q * q * chi[i + n_q * n]) * step /
                  (2 * std::pow(2 * pi, 3));
    }
    if (residual > tolerance * electrons) return q * q / 2;
  }
  return 0;
}

}  // namespace swell
