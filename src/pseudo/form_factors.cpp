#include "pseudo/form_factors.hpp"

#include <cmath>
#include <utility>

#include "pseudo/bessel_transform.hpp"

namespace swell {
namespace {

RadialFunction times_r(const RadialMesh& mesh, RadialFunction f) {
  for (Index i = 0; i < mesh.size(); ++i) f[i] *= mesh.r[i];
  return f;
}

/// For functions that reach far out.
std::vector<double> transform_with_tail(const Pseudopotential& pseudo,
                                        std::vector<BesselIntegrand> integrands, Index n_q) {
  return bessel_transform(pseudo.mesh, points_within_tail_radius(pseudo.mesh),
                          std::move(integrands), form_factor_step, n_q);
}

/// For functions confined to the core.
std::vector<double> transform_within_core(const Pseudopotential& pseudo,
                                          std::vector<BesselIntegrand> integrands, Index n_q) {
  return bessel_transform(pseudo.mesh, pseudo.projector_points, std::move(integrands),
                          form_factor_step, n_q);
}

}  // namespace

std::vector<double> short_range_potential_table(const Pseudopotential& pseudo, Index n_q) {
  const auto& r = pseudo.mesh.r;
  RadialFunction f(r.size());
  for (std::size_t i = 0; i < r.size(); ++i) {
    f[i] = r[i] * (r[i] * pseudo.local_potential[i] + pseudo.valence * std::erf(r[i]));
  }
  return transform_with_tail(pseudo, {{0, f}}, n_q);
}

double potential_average(const Pseudopotential& pseudo) {
  const auto& r = pseudo.mesh.r;
  RadialFunction f(r.size());
  for (std::size_t i = 0; i < r.size(); ++i) {
    f[i] = r[i] * (r[i] * pseudo.local_potential[i] + pseudo.valence);
  }
  return 4 * pi * integrate(pseudo.mesh, f, points_within_tail_radius(pseudo.mesh));
}

std::vector<double> core_density_table(const Pseudopotential& pseudo, Index n_q) {
  if (pseudo.core_density.empty()) return std::vector<double>(n_q);
  const auto& mesh = pseudo.mesh;
  return transform_with_tail(pseudo, {{0, times_r(mesh, times_r(mesh, pseudo.core_density))}}, n_q);
}

std::vector<double> atomic_density_table(const Pseudopotential& pseudo, Index n_q) {
  RadialFunction r2_rho = pseudo.atomic_density;
  for (double& value : r2_rho) value /= 4 * pi;
  return transform_with_tail(pseudo, {{0, r2_rho}}, n_q);
}

std::vector<double> projector_tables(const Pseudopotential& pseudo, Index n_q) {
  std::vector<BesselIntegrand> integrands;
  for (const auto& projector : pseudo.projectors) {
    integrands.push_back({projector.l, times_r(pseudo.mesh, projector.r_beta)});
  }
  return transform_within_core(pseudo, std::move(integrands), n_q);
}

std::vector<double> orbital_tables(const Pseudopotential& pseudo, Index n_q) {
  std::vector<BesselIntegrand> integrands;
  for (const auto& orbital : pseudo.orbitals) {
    integrands.push_back({orbital.l, times_r(pseudo.mesh, orbital.r_chi)});
  }
  return transform_with_tail(pseudo, std::move(integrands), n_q);
}

std::vector<double> augmentation_tables(const Pseudopotential& pseudo, Index n_q) {
  if (!pseudo.augmentation) return {};
  std::vector<BesselIntegrand> integrands;
  for (const auto& channel : pseudo.augmentation->channels) {
    integrands.push_back({channel.l, channel.r2_q});
  }
  return transform_within_core(pseudo, std::move(integrands), n_q);
}

}  // namespace swell
