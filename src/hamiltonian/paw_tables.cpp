#include "hamiltonian/paw_tables.hpp"

#include <algorithm>
#include <cmath>

#include "core/dual.hpp"

namespace swell {
namespace {

/// r² n(r) of a channel.
RadialFunction channel_charge(const Paw& paw, const AugmentationChannel& channel, Side side) {
  const auto& waves = side == all_electron ? paw.all_electron_waves : paw.pseudo_waves;
  RadialFunction charge(channel.r2_q.size());
  if (channel.l > paw.l_max_rho) return charge;
  for (std::size_t i = 0; i < charge.size(); ++i) {
    if (side != small_component) charge[i] = waves[channel.i][i] * waves[channel.j][i];
    if (side == pseudized) {
      charge[i] += channel.r2_q[i];
    } else if (!paw.small_waves.empty()) {
      charge[i] += paw.small_waves[channel.i][i] * paw.small_waves[channel.j][i];
    }
  }
  return charge;
}

/// Appends n, n′ and n/r. The slope is that of the parabola through three points, as in pw.x.
void append_factors(const RadialMesh& mesh, const RadialFunction& n, std::vector<double>& table) {
  const RadialFunction& r = mesh.r;
  table.insert(table.end(), n.begin(), n.end());
  for (Index point = 0; point < mesh.size(); ++point) {
    const Index i = std::clamp<Index>(point, 1, mesh.size() - 2);
    const double below = r[i] - r[i - 1];
    const double above = r[i + 1] - r[i];
    table.push_back(((n[i] - n[i - 1]) * above / below + (n[i + 1] - n[i]) * below / above) /
                    (below + above));
  }
  for (Index i = 0; i < mesh.size(); ++i) table.push_back(n[i] / r[i]);
}

/// ∫₀^r f dr at every point, through a cubic on each interval.
RadialFunction running_integral(const RadialMesh& mesh, const RadialFunction& f) {
  const auto g = [&](Index i) { return i < 0 || i >= mesh.size() ? 0 : f[i] * mesh.dr[i]; };
  RadialFunction sum(f.size());
  for (Index i = 1; i < mesh.size(); ++i) {
    sum[i] = sum[i - 1] + (13 * (g(i - 1) + g(i)) - g(i - 2) - g(i + 1)) / 24;
  }
  return sum;
}

/// r^(−L−1) ∫₀^r s^L q(s) ds: the potential of the charge further in, without 4π/(2L+1).
RadialFunction inner_potential(const RadialMesh& mesh, RadialFunction charge, int l) {
  for (Index i = 0; i < mesh.size(); ++i) charge[i] *= std::pow(mesh.r[i], l);
  RadialFunction potential = running_integral(mesh, charge);
  for (Index i = 0; i < mesh.size(); ++i) potential[i] /= std::pow(mesh.r[i], l + 1);
  return potential;
}

std::vector<double> hartree_matrix(const RadialMesh& mesh, const Paw& paw,
                                   const Multipoles& multipoles) {
  const auto& functions = multipoles.shapes().functions();
  const Index n = multipoles.size();
  const std::vector<double> weights = integration_weights(mesh, mesh.size());
  std::vector<double> matrix(n * n);
  for (const Side side : {all_electron, pseudized}) {
    std::vector<RadialFunction> charges;
    std::vector<RadialFunction> potentials;
    for (const AugmentationChannel* channel : multipoles.channels()) {
      charges.push_back(channel_charge(paw, *channel, side));
      potentials.push_back(inner_potential(mesh, charges.back(), channel->l));
    }
    for (Index e = 0; e < n * n; ++e) {
      const auto& a = functions[e % n];
      const auto& b = functions[e / n];
      if (a.lm != b.lm) continue;
      double energy = 0;
      for (Index i = 0; i < mesh.size(); ++i) {
        energy += weights[i] * (charges[a.radial][i] * potentials[b.radial][i] +
                                charges[b.radial][i] * potentials[a.radial][i]);
      }
      matrix[e] += (side == all_electron ? 4 : -4) * pi / (2 * a.l + 1) * energy;
    }
  }
  return matrix;
}

/// Y_lm twice, then its slopes along the polar and the azimuthal unit vector.
Array<double, 3> angular_factors(const Executor& exec, int l_max,
                                 const std::vector<SpherePoint>& points) {
  const Harmonics harmonics{l_max};
  std::vector<double> table(harmonics.size() * points.size() * n_field_components);
  const auto factors =
      host_view(table).reshaped(harmonics.size(), points.size(), n_field_components);
  for (Index p = 0; p < std::ssize(points); ++p) {
    const Vec3 u = points[p].direction;
    const Vec3 azimuthal = Vec3{-u.y, u.x, 0} / std::hypot(u.x, u.y);
    const Vec3 polar = cross(azimuthal, u);
    Triple<Dual<2>> moving{};
    for (int axis = 0; axis < 3; ++axis) {
      moving[axis] = u[axis] + polar[axis] * Dual<2>::variable(0, 0) +
                     azimuthal[axis] * Dual<2>::variable(0, 1);
    }
    std::vector<Dual<2>> y(harmonics.size());
    harmonics.evaluate(moving, y.data());
    for (Index lm = 0; lm < harmonics.size(); ++lm) {
      factors(lm, p, 0) = factors(lm, p, 1) = y[lm].value;
      factors(lm, p, 2) = y[lm].slope[0];
      factors(lm, p, 3) = y[lm].slope[1];
    }
  }
  return Array<double, 3>::copy_of(exec, factors);
}

Array<double, 3> weighted_harmonics(const Executor& exec, int l_max,
                                    const std::vector<SpherePoint>& points) {
  const Harmonics harmonics{l_max};
  std::vector<double> table;
  for (const SpherePoint& point : points) {
    for (const double y : harmonics(point.direction)) table.push_back(point.weight * y);
  }
  return to_device<3>(exec, table, {harmonics.size(), std::ssize(points), 1});
}

}  // namespace

PawTables tabulate_paw(const Executor& exec, const Pseudopotential& pseudo, const Paw& paw,
                       const Multipoles& multipoles, bool uses_gradient) {
  const RadialMesh& mesh = pseudo.mesh;
  const Index n_r = mesh.size();
  std::vector<double> radial;
  std::vector<double> core;
  std::vector<Side> sides{all_electron, pseudized};
  if (!paw.small_waves.empty()) sides.push_back(small_component);
  for (const Side side : sides) {
    for (const AugmentationChannel* channel : multipoles.channels()) {
      RadialFunction n = channel_charge(paw, *channel, side);
      for (Index i = 0; i < n_r; ++i) n[i] /= square(mesh.r[i]);
      append_factors(mesh, n, radial);
    }
    if (side == small_component) continue;
    RadialFunction n = side == all_electron ? paw.all_electron_core_density : pseudo.core_density;
    n.resize(n_r);
    for (double& value : n) value *= std::sqrt(4 * pi);
    append_factors(mesh, n, core);
  }

  // pw.x's quadrature, which is part of the answer at the level of 1e-5 Ry.
  const int order = paw.l_max_rho == 0 ? 0 : 3 * paw.l_max_rho + (uses_gradient ? 2 : 0);
  const std::vector<SpherePoint> points = sphere_quadrature(order);
  const std::vector<double> dr = integration_weights(mesh, n_r);
  std::vector<double> weights;
  std::vector<Vec3> directions;
  for (const SpherePoint& point : points) {
    directions.push_back(point.direction);
    for (Index i = 0; i < n_r; ++i) weights.push_back(point.weight * square(mesh.r[i]) * dr[i]);
  }
  const int l_max = std::min(paw.l_max_rho, Harmonics::highest_l);

  return {
      to_device<4>(exec, radial,
                   {n_r, n_radial_factors, std::ssize(multipoles.channels()), std::ssize(sides)}),
      to_device<3>(exec, core, {n_r, n_radial_factors, 2}),
      angular_factors(exec, l_max, points),
      to_device<2>(exec, weights, {n_r, std::ssize(points)}),
      to_device<2>(exec, hartree_matrix(mesh, paw, multipoles),
                   {multipoles.size(), multipoles.size()}),
      to_device(exec, mesh.r),
      to_device(exec, directions),
      weighted_harmonics(exec, l_max, points)};
}

}  // namespace swell
