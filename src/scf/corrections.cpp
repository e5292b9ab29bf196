#include "scf/corrections.hpp"

#include <numeric>

#include "core/parallel.hpp"
#include "core/timer.hpp"

namespace swell {
namespace {

constexpr int max_threads = 512;

/// Damps the high-G part of a residual. Teter, Payne and Allan, Phys. Rev. B 40, 12255 (1989).
template <class Real>
struct Preconditioner {
  VectorView<const double> kinetic;
  Real inverse_scale;

  SWELL_INLINE Real operator[](Index g) const {
    const Real x = static_cast<Real>(kinetic[g]) * inverse_scale;
    const Real p = 27 + x * (18 + x * (12 + x * 8));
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
  /// 1/√γ
  double inverse_length;
  /// Of the last step.
  double gain;
  bool active;

  SWELL_INLINE double quotient() const { return numerator / norm; }
};

/// Along d + αz the quotient is (numerator + 2α b + α² c) / (norm + 2α m + α² q).
template <class Real>
struct Line {
  Real b, c, m, q;

  SWELL_INLINE Line operator+(const Line& o) const { return {b + o.b, c + o.c, m + o.m, q + o.q}; }

  /// The α of the minimum, but no more than turns the orbital by 45°: bands that all fell into one
  /// low state outside X would leave a singular overlap.
  SWELL_INLINE double step(const Band& band) const {
    const double quotient = band.quotient();
    const double slope = (b - quotient * m) * band.norm;
    const double curvature = (c - quotient * q) * band.norm;
    const double bend = c * m - b * q;
    const double root = std::sqrt(std::max(square(curvature) - 4 * bend * slope, 0.0));
    if (!(q > 0) || slope == 0) return 0;
    const double length = 2 * std::abs(slope) / (curvature + root);
    return std::copysign(std::min(length, std::sqrt(band.norm / q)), -slope);
  }
};

/// The sums over plane waves that one stage of a band's work hands to the next.
using Sums = Line<double>;

/// The arrays of a batch, for kernels.
template <class Real>
struct Work {
  MatrixView<const double> kinetic;
  MatrixView<const double> levels;
  MatrixView<const double> tolerances;
  MatrixView<double> gains;
  MatrixView<Band> bands;
  /// The active bands of each block, and then −1.
  MatrixView<int> active;
  OrbitalViewOf<Real> d, s_d, u;
  /// The search directions, before they are made orthogonal to X.
  OrbitalViewOf<Real> p;
  bool has_overlap;
  double relative_gain;
};

/// The stages from `first` up to `end`, as a kernel.
template <class Stage>
struct Stages {
  Stage stage;
  int first;
  int end;
  Index n_bands;
  VectorView<Sums> handed_on;

  SWELL_KERNEL void operator()(Team team) const {
    Sums sums = first > 0 ? handed_on[team.index()] : Sums{};
    for (int number = first; number < end; ++number) {
      sums = stage(number, team, team.index() % n_bands, team.index() / n_bands, sums);
      team.sync();
    }
    if (handed_on.size() > 0 && team.is_leader()) handed_on[team.index()] = sums;
  }
};

/// Gives each band a team that runs its three stages, stage(number, team, band, block, sums). A
/// stage returns sums over this rank's plane waves, and the next gets their totals over the pool.
/// A rank on its own runs all three in one launch, while the band is in cache.
template <class Stage>
void run_stages(const Basis& basis, Extents<3> extents, Stage stage) {
  constexpr int n_stages = 3;
  const Communicator& pool = basis.ranks().pool();
  const Index threads = std::clamp<Index>(round_up(extents[0] / 8, 32), 32, max_threads);
  const TeamLaunch launch{.teams = extents[1] * extents[2], .threads = static_cast<int>(threads)};
  auto handed_on = Array<Sums>::zeros(basis.executor(), {pool.is_alone() ? 0 : launch.teams});
  const int per_launch = pool.is_alone() ? n_stages : 1;
  for (int first = 0; first < n_stages; first += per_launch) {
    if (first > 0) pool.add_up(handed_on.view());
    for_each_team<max_threads>(
        basis.executor(), launch,
        Stages<Stage>{stage, first, first + per_launch, extents[1], handed_on.view()});
  }
}

/// d = 0, and the first direction is the preconditioned steepest descent.
template <class Real>
struct Start {
  Work<Real> work;
  ConstOrbitalViewOf<Real> orbitals;
  ConstOrbitalView residuals;

  SWELL_KERNEL Sums operator()(int stage, Team team, Index n, Index block, Sums sums) const {
    const auto kinetic = work.kinetic[block];
    if (stage == 0) {
      const auto x = orbitals[block][n];
      return {team.sum<double>(x.size(), [&](Index g) { return kinetic[g] * abs2(x[g]); })};
    }
    Band& band = work.bands(n, block);
    if (stage == 1) {
      const double inverse_scale = 1 / (1.5 * std::max(sums.b, 0.1));
      const Preconditioner<Real> K{kinetic, static_cast<Real>(inverse_scale)};
      const auto r = residuals[block][n];
      const auto d = work.d[block][n], s_d = work.s_d[block][n];
      const auto u = work.u[block][n], p = work.p[block][n];
      team.for_each(r.size(), [&](Index g) {
        d[g] = s_d[g] = 0;
        u[g] = Complex<Real>{r[g]};
        p[g] = -K[g] * u[g];
      });
      if (team.is_leader()) band.inverse_scale = inverse_scale;
      return {-team.sum<Real>(r.size(), [&](Index g) { return real_product(u[g], p[g]); })};
    }
    if (!team.is_leader()) return {};
    // K times the inverse scale approximates (H − λ)⁻¹, and so foretells the gain, though it can
    // fall far short for a band close below a gap.
    const double gamma = sums.b;
    const bool active = gamma * band.inverse_scale > work.tolerances(n, block) / 100;
    band = {band.inverse_scale, 0, 1, gamma, 1 / std::sqrt(gamma), 0, active};
    work.gains(n, block) = 0;
    return {};
  }
};

/// Returns how many each block has.
std::vector<int> list_active_bands(const Executor& exec, MatrixView<const Band> bands,
                                   MatrixView<int> active) {
  Array<int> result{exec, {bands.extent(1)}};
  const auto counts = result.view();
  parallel_for(exec, active.extents(), [=] SWELL_KERNEL(Index slot, Index block) {
    int count = 0;
    int band = -1;
    for (int n = 0; n < bands.extent(0); ++n) {
      if (bands(n, block).active && count++ == slot) band = n;
    }
    active(slot, block) = band;
    if (slot == 0) counts[block] = count;
  });
  return to_host(result);
}

/// Packs the directions of the active bands, and makes them S-orthogonal to X. They get lengths of
/// order 1, because two real bands share a transform and thus their rounding errors.
template <class Real>
void gather_directions(const Basis& basis, const Work<Real>& work, ConstOrbitalViewOf<Real> x,
                       ConstOrbitalViewOf<Real> s_x, OrbitalViewOf<Real> z) {
  const Timer timer{basis.executor(), "orthogonalization"};
  const auto active = work.active;
  const auto bands = work.bands;
  const auto p = work.p;
  parallel_for(basis.executor(), z.extents(), [=] SWELL_KERNEL(Index g, Index slot, Index block) {
    const int n = active(slot, block);
    z(g, slot, block) = n < 0 ? Complex<Real>{0}
                              : static_cast<Real>(bands(n, block).inverse_length) * p(g, n, block);
  });
  with_scalar_type<Real>(basis, [&]<class T>(T) {
    add_combination<T>(basis, -1, x, overlap<T>(basis, s_x, z).view(), z);
  });
}

/// Minimises exactly along each direction, and forms the next after Fletcher and Reeves.
template <class Real>
struct Advance {
  Work<Real> work;
  ConstOrbitalViewOf<Real> all_z, all_h_z, all_s_z;

  SWELL_KERNEL Sums operator()(int stage, Team team, Index slot, Index block, Sums sums) const {
    const int n = work.active(slot, block);
    if (n < 0) return {};
    const auto z = all_z[block][slot], h_z = all_h_z[block][slot], s_z = all_s_z[block][slot];
    const auto d = work.d[block][n], s_d = work.s_d[block][n];
    const auto u = work.u[block][n], p = work.p[block][n];
    const auto level = static_cast<Real>(work.levels(n, block));
    if (stage == 0) {
      const auto line = team.sum<Line<Real>>(z.size(), [&](Index g) {
        return Line<Real>{real_product(z[g], u[g]), real_product(z[g], h_z[g] - level * s_z[g]),
                          real_product(s_z[g], d[g]), real_product(z[g], s_z[g])};
      });
      return {line.b, line.c, line.m, line.q};
    }

    Band band = work.bands(n, block);
    team.sync();  // All have read it before the leader writes it.
    const Preconditioner<Real> K{work.kinetic[block], static_cast<Real>(band.inverse_scale)};
    const auto gradient = [&](Index g, Real quotient) { return u[g] - quotient * s_d[g]; };
    if (stage == 1) {
      const auto alpha = static_cast<Real>(sums.step(band));
      const double before = band.quotient();
      band.numerator += alpha * (2 * sums.b + alpha * sums.c);
      band.norm += alpha * (2 * sums.m + alpha * sums.q);
      band.gain = before - band.quotient();
      if (team.is_leader()) work.bands(n, block) = band;
      team.for_each(z.size(), [&](Index g) {
        d[g] += alpha * z[g];
        u[g] += alpha * (h_z[g] - level * s_z[g]);
      });
      if (work.has_overlap) team.for_each(z.size(), [&](Index g) { s_d[g] += alpha * s_z[g]; });
      const auto after = static_cast<Real>(band.quotient());
      return {team.sum<Real>(z.size(), [&](Index g) { return K[g] * abs2(gradient(g, after)); })};
    }

    const double gamma = sums.b;
    const auto beta = static_cast<Real>(gamma / band.gamma);
    const auto after = static_cast<Real>(band.quotient());
    band.gamma = gamma;
    band.inverse_length = 1 / std::sqrt(gamma);
    band.active = band.gain * beta >
                  std::max(work.tolerances(n, block), -work.relative_gain * band.quotient());
    if (band.active) {
      team.for_each(z.size(), [&](Index g) { p[g] = beta * p[g] - K[g] * gradient(g, after); });
    }
    if (!team.is_leader()) return {};
    work.bands(n, block) = band;
    work.gains(n, block) = -band.quotient();
    return {};
  }
};

}  // namespace

template <class Real>
Corrections<Real> find_corrections(const BatchHamiltonian& H, const CorrectionProblem& problem,
                                   MatrixView<double> gains) {
  const Basis& basis = H.basis();
  const Executor& exec = basis.executor();
  const Extents<3> extents = problem.x.extents();
  const Extents<3> if_overlap = H.has_overlap() ? extents : Extents<3>{};
  const InPrecision<Real> x{exec, problem.x};
  const InPrecision<Real> overlap_times_x{exec, H.has_overlap() ? problem.s_x : ConstOrbitalView{}};
  const auto s_x = (H.has_overlap() ? overlap_times_x : x).view();

  Corrections<Real> result{.d{exec, extents}, .s_d{exec, if_overlap}, .u{exec, extents}};
  OrbitalsOf<Real> p{exec, extents}, all_z{exec, extents}, all_h_z{exec, extents},
      all_s_z{exec, if_overlap};
  Array<Band, 2> bands{exec, gains.extents()};
  Array<int, 2> active{exec, gains.extents()};
  const Work<Real> work{.kinetic = basis.waves().orbital_kinetic(H.batch()),
                        .levels = problem.levels,
                        .tolerances = problem.tolerances,
                        .gains = gains,
                        .bands = bands.view(),
                        .active = active.view(),
                        .d = result.d.view(),
                        .s_d = (H.has_overlap() ? result.s_d : result.d).view(),
                        .u = result.u.view(),
                        .p = p.view(),
                        .has_overlap = H.has_overlap(),
                        .relative_gain = problem.effort.relative_gain};

  run_stages(basis, extents, Start<Real>{work, x.view(), problem.residuals});
  for (int iteration = 0; iteration < problem.effort.max_iterations; ++iteration) {
    const std::vector<int> counts = list_active_bands(exec, work.bands, work.active);
    const Index n_active = *std::max_element(counts.begin(), counts.end());
    if (n_active == 0) break;
    const auto packed = [&](OrbitalsOf<Real>& all) { return all.view().slice(1, 0, n_active); };
    const auto z = packed(all_z);
    const auto h_z = packed(all_h_z);
    const auto s_z = H.has_overlap() ? packed(all_s_z) : z;
    gather_directions(basis, work, x.view(), s_x, z);
    H.apply(z, h_z, s_z);
    const Timer timer{exec, "line search"};
    run_stages(basis, z.extents(), Advance<Real>{work, z, h_z, s_z});
    result.applications += std::accumulate(counts.begin(), counts.end(), Index{0});
  }
  return result;
}

template Corrections<float> find_corrections(const BatchHamiltonian&, const CorrectionProblem&,
                                             MatrixView<double>);
template Corrections<double> find_corrections(const BatchHamiltonian&, const CorrectionProblem&,
                                              MatrixView<double>);

}  // namespace swell
