#include "scf/corrections.hpp"

#include <numeric>

#include "core/parallel.hpp"
#include "core/timer.hpp"
#include "scf/tune.hpp"

namespace swell {
namespace {

constexpr int max_threads = 512;

/// Damps the high-G part of a residual. Teter, Payne and Allan, Phys. Rev. B 40, 12255 (1989).
struct Preconditioner {
  VectorView<const double> kinetic;
  double inverse_scale;

  SWELL_INLINE double operator[](Index g) const {
    const double x = kinetic[g] * inverse_scale;
    const double p = 27 + x * (18 + x * (12 + x * 8));
    return p / (p + 16 * square(x * x));
  }
};

/// Where one band's minimisation stands.
struct Band {
  double inverse_scale;
  /// The numerator and the denominator of the Rayleigh quotient less λ.
  double numerator;
  double norm;
  /// ⟨g|K|g⟩ for the gradient g and the preconditioner K.
  double gamma;
  bool active;
};

/// Along d + αz the quotient is (numerator + 2α b + α² c) / (norm + 2α m + α² q).
struct Line {
  double b, c, m, q;

  SWELL_INLINE Line operator+(const Line& o) const { return {b + o.b, c + o.c, m + o.m, q + o.q}; }

  /// The α of the minimum, but no more than turns the orbital by 45°: bands that all fell into one
  /// low state outside X would leave a singular overlap.
  SWELL_INLINE double step(const Band& band) const {
    const double quotient = band.numerator / band.norm;
    const double slope = (b - quotient * m) * band.norm;
    const double curvature = (c - quotient * q) * band.norm;
    const double bend = c * m - b * q;
    const double root = std::sqrt(std::max(square(curvature) - 4 * bend * slope, 0.0));
    if (!(q > 0) || slope == 0) return 0;
    const double length = 2 * std::abs(slope) / (curvature + root);
    return std::copysign(std::min(length, std::sqrt(band.norm / q)), -slope);
  }
};

/// The arrays of a batch, for kernels.
struct Work {
  MatrixView<const double> kinetic;
  MatrixView<const double> levels;
  MatrixView<const double> tolerances;
  MatrixView<double> gains;
  MatrixView<Band> bands;
  /// The active bands of each block, and then −1.
  MatrixView<int> active;
  OrbitalView d, s_d, u;
  /// The search directions, before they are made orthogonal to X.
  OrbitalView p;
  bool has_overlap;
};

TeamLaunch one_team_per_band(ConstOrbitalView block) {
  const Index threads = std::clamp<Index>(round_up(block.extent(0) / 8, 32), 32, max_threads);
  return {.teams = block.extent(1) * block.extent(2), .threads = static_cast<int>(threads)};
}

/// d = 0, and the first direction is the preconditioned steepest descent.
void start(const Executor& exec, const Work& work, ConstOrbitalView x, ConstOrbitalView r) {
  const double factor = tune("TETER", 1.5);
  const double floor = tune("TFLOOR", 0.0);
  const double skip = tune("SKIP", 0.01);
  for_each_team<max_threads>(exec, one_team_per_band(x), [=] SWELL_KERNEL(Team team) {
    const Index n = team.index() % x.extent(1);
    const Index block = team.index() / x.extent(1);
    const auto kinetic = work.kinetic[block];
    const double band_kinetic =
        team.sum<double>(x.extent(0), [&](Index g) { return kinetic[g] * abs2(x(g, n, block)); });
    const Preconditioner K{kinetic, 1 / (factor * std::max(band_kinetic, 0.1) + floor)};
    const double gamma = team.sum<double>(x.extent(0), [&](Index g) {
      work.d(g, n, block) = 0;
      work.s_d(g, n, block) = 0;
      work.u(g, n, block) = r(g, n, block);
      const Complex<double> direction = K[g] * r(g, n, block);
      work.p(g, n, block) = -direction;
      return real_product(r(g, n, block), direction);
    });
    if (!team.is_leader()) return;
    // K times the inverse scale approximates (H − λ)⁻¹, and so foretells the gain.
    const bool active = gamma * K.inverse_scale > skip * work.tolerances(n, block);
    work.bands(n, block) = {K.inverse_scale, 0, 1, gamma, active};
    work.gains(n, block) = 0;
  });
}

/// Returns how many each block has.
std::vector<int> list_active_bands(const Executor& exec, const Work& work) {
  Array<int> result{exec, {work.bands.extent(1)}};
  const auto counts = result.view();
  parallel_for(exec, counts.size(), [=] SWELL_KERNEL(Index block) {
    int count = 0;
    for (int n = 0; n < work.bands.extent(0); ++n) {
      work.active(n, block) = -1;
      if (work.bands(n, block).active) work.active(count++, block) = n;
    }
    counts[block] = count;
  });
  return to_host(result);
}

/// Packs the directions of the active bands.
void gather_directions(const Executor& exec, const Work& work, OrbitalView z) {
  const auto active = work.active;
  const auto p = work.p;
  parallel_for(exec, z.extents(), [=] SWELL_KERNEL(Index g, Index slot, Index block) {
    const int n = active(slot, block);
    z(g, slot, block) = n < 0 ? Complex<double>{0} : p(g, n, block);
  });
}

/// Minimises exactly along z, and forms the next direction after Fletcher and Reeves.
void advance(const Executor& exec, const Work& work, ConstOrbitalView z, ConstOrbitalView h_z,
             ConstOrbitalView s_z) {
  const double fraction = tune("FRACTION", 0.02);
  for_each_team<max_threads>(exec, one_team_per_band(z), [=] SWELL_KERNEL(Team team) {
    const Index slot = team.index() % z.extent(1);
    const Index block = team.index() / z.extent(1);
    const int n = work.active(slot, block);
    if (n < 0) return;
    const Index length = z.extent(0);
    const auto dz = z[block][slot], h_dz = h_z[block][slot], s_dz = s_z[block][slot];
    const auto d = work.d[block][n], s_d = work.s_d[block][n];
    const auto u = work.u[block][n], p = work.p[block][n];
    const double level = work.levels(n, block);
    Band band = work.bands(n, block);

    const Line line = team.sum<Line>(length, [&](Index g) {
      return Line{real_product(dz[g], u[g]), real_product(dz[g], h_dz[g] - level * s_dz[g]),
                  real_product(s_dz[g], d[g]), real_product(dz[g], s_dz[g])};
    });
    const double alpha = line.step(band);
    const double before = band.numerator / band.norm;
    band.numerator += alpha * (2 * line.b + alpha * line.c);
    band.norm += alpha * (2 * line.m + alpha * line.q);
    const double quotient = band.numerator / band.norm;

    const Preconditioner K{work.kinetic[block], band.inverse_scale};
    const double gamma = team.sum<double>(length, [&](Index g) {
      d[g] += alpha * dz[g];
      if (work.has_overlap) s_d[g] += alpha * s_dz[g];
      u[g] += alpha * (h_dz[g] - level * s_dz[g]);
      return K[g] * abs2(u[g] - quotient * s_d[g]);
    });
    const double beta = gamma / band.gamma;
    const double expected_gain = (before - quotient) * beta;
    band.gamma = gamma;
    band.active = expected_gain > std::max(work.tolerances(n, block), -fraction * quotient);
    if (band.active) {
      team.for_each(length,
                    [&](Index g) { p[g] = beta * p[g] - K[g] * (u[g] - quotient * s_d[g]); });
    }
    if (!team.is_leader()) return;
    work.bands(n, block) = band;
    work.gains(n, block) = -quotient;
  });
}

}  // namespace

Corrections find_corrections(const BatchHamiltonian& H, ConstOrbitalView x, ConstOrbitalView s_x,
                             ConstOrbitalView residuals, MatrixView<const double> levels,
                             MatrixView<const double> tolerances, MatrixView<double> gains) {
  const int max_iterations = tune("ITERS", 6);
  const Basis& basis = H.basis();
  const Executor& exec = basis.executor();
  const Extents<3> extents = x.extents();
  const Extents<3> if_overlap = H.has_overlap() ? extents : Extents<3>{};
  Corrections result{.d{exec, extents}, .s_d{exec, if_overlap}, .u{exec, extents}};
  Orbitals p{exec, extents}, all_z{exec, extents}, all_h_z{exec, extents},
      all_s_z{exec, if_overlap};
  Array<Band, 2> bands{exec, levels.extents()};
  Array<int, 2> active{exec, levels.extents()};
  const Work work{.kinetic = basis.waves().view(H.batch()).kinetic,
                  .levels = levels,
                  .tolerances = tolerances,
                  .gains = gains,
                  .bands = bands.view(),
                  .active = active.view(),
                  .d = result.d.view(),
                  .s_d = (H.has_overlap() ? result.s_d : result.d).view(),
                  .u = result.u.view(),
                  .p = p.view(),
                  .has_overlap = H.has_overlap()};

  start(exec, work, x, residuals);
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    const std::vector<int> counts = list_active_bands(exec, work);
    const Index n_active = *std::max_element(counts.begin(), counts.end());
    if (n_active == 0) break;
    const auto packed = [&](Orbitals& all) { return all.view().slice(1, 0, n_active); };
    const OrbitalView z = packed(all_z);
    const OrbitalView h_z = packed(all_h_z);
    const OrbitalView s_z = H.has_overlap() ? packed(all_s_z) : z;
    gather_directions(exec, work, z);
    project_out(basis, x, s_x, z);
    H.apply(z, h_z, s_z);
    const Timer timer{exec, "line search"};
    advance(exec, work, z, h_z, s_z);
    result.applications += std::accumulate(counts.begin(), counts.end(), Index{0});
  }
  return result;
}

}  // namespace swell
