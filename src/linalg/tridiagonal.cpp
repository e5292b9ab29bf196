// Barth, Martin and Wilkinson's bisection, with many shifts evaluated side by side.
#include "linalg/tridiagonal.hpp"

#include "linalg/scaled_tridiagonal.hpp"
#include "linalg/squad.hpp"

namespace swell::linalg {
namespace detail {
namespace {

template <class Real>
struct Scaling {
  Tridiagonal<Real> matrices;
  MatrixView<TridiagonalRow<Real>> rows;
  VectorView<TridiagonalSummary<Real>> summaries;

  SWELL_KERNEL void operator()(Team team) const {
    const Index b = team.index();
    const Index n = rows.extent(0);
    const auto d = matrices.diagonal[b];
    const auto e = [&](Index i) { return i > 0 && i < n ? matrices.off_diagonal(i - 1, b) : 0; };
    const auto larger = [](Real x, Real y) { return x > y ? x : y; };
    const auto maximum = [&](auto term) {
      Real so_far = n > 0 ? term(0) : 0;
      for (Index i = team.rank(); i < n; i += team.size()) so_far = larger(so_far, term(i));
      return team.combine(so_far, larger);
    };

    const Real largest = maximum([&](Index i) { return larger(magnitude(d[i]), magnitude(e(i))); });
    const bool finite = is_finite(largest);
    const Real scale = unit_scale(largest);
    const auto times_scale = [&](Real x) { return finite ? scale * x : 0; };
    const auto radius = [&](Index i) {
      return std::abs(times_scale(e(i))) + std::abs(times_scale(e(i + 1)));
    };
    const Real lower = -maximum([&](Index i) { return radius(i) - times_scale(d[i]); });
    const Real upper = maximum([&](Index i) { return radius(i) + times_scale(d[i]); });
    team.for_each(n, [&](Index i) { rows(i, b) = {times_scale(d[i]), times_scale(e(i))}; });
    if (team.is_leader()) summaries[b] = {scale, lower, upper, finite};
  }
};

/// By Sylvester's law of inertia, as many eigenvalues are ≤ x as there are negative pivots
///   q_i = d_i − x − e_i² / q_{i−1}
/// of T − x. Elimination runs from both ends to the middle, which halves the chain of divisions,
/// and for Pack shifts together, which fills a CPU's vector units.
template <int Pack, class Real>
SWELL_KERNEL void count_negative_pivots(VectorView<const TridiagonalRow<Real>> rows,
                                        const Real* shifts, int* counts) {
  using Counter = std::conditional_t<compiled_for_gpu || sizeof(Real) == 4, int, std::int64_t>;
  Real x[Pack];
  Counter negative[Pack];
  // The latest pivots of the two ends.
  Real above[Pack];
  Real below[Pack];
  for (int s = 0; s < Pack; ++s) x[s] = shifts[s], negative[s] = 0, above[s] = below[s] = 1;

  const auto eliminate = [&](Real diagonal, Real coupling, Real* q) {
    constexpr Real least_pivot = std::numeric_limits<Real>::min() / epsilon<Real>;
#ifndef __CUDACC__
#pragma omp simd
#endif
    for (int s = 0; s < Pack; ++s) {
      const Real pivot = (diagonal - x[s]) - square(coupling) * quick_reciprocal(q[s]);
      q[s] = std::abs(pivot) < least_pivot ? -least_pivot : pivot;
      negative[s] += pivot < least_pivot ? 1 : 0;
    }
  };
  const int n = static_cast<int>(rows.size());
  const int middle = n / 2;
  Real coupling_below = 0;
#ifdef __CUDACC__
#pragma unroll 4
#endif
  for (int top = 0; top < (n - 1) / 2; ++top) {
    const TridiagonalRow<Real> first = rows[top];
    const TridiagonalRow<Real> last = rows[n - 1 - top];
    eliminate(first.diagonal, first.coupling, above);
    eliminate(last.diagonal, coupling_below, below);
    coupling_below = last.coupling;
  }
  if (n > 0) {
    if (n % 2 == 0) eliminate(rows[middle - 1].diagonal, rows[middle - 1].coupling, above);
    // The middle row is coupled to both ends.
    for (int s = 0; s < Pack; ++s) x[s] += square(coupling_below) * quick_reciprocal(below[s]);
    eliminate(rows[middle].diagonal, rows[middle].coupling, above);
  }
  for (int s = 0; s < Pack; ++s) counts[s] = static_cast<int>(negative[s]);
}

template <class Real>
SWELL_KERNEL int sturm_count(VectorView<const TridiagonalRow<Real>> rows,
                             const TridiagonalSummary<Real>& summary, Real shift) {
  constexpr Real beyond_the_spectrum = 16;
  const Real x = std::clamp(shift * summary.scale, -beyond_the_spectrum, +beyond_the_spectrum);
  int count = 0;
  count_negative_pivots<1>(rows, &x, &count);
  return count;
}

/// The eigenvalues number first ≤ k < last.
struct IndexRange {
  int first;
  int last;
};

/// A team tries `shifts_per_team` shifts in each round, and spends probes() of them on each of its
/// eigenvalues. Eigenvalues share their shifts until a count parts them, so they come out sorted.
template <class Real>
struct Bisection {
  static constexpr int pack = compiled_for_gpu ? 1 : 64 / sizeof(Real);
  static constexpr int shifts_per_team = compiled_for_gpu ? 64 : pack;

  struct Scratch {
    Real lower[shifts_per_team];
    Real upper[shifts_per_team];
    Real shifts[shifts_per_team];
    int counts[shifts_per_team];
  };

  MatrixView<const TridiagonalRow<Real>> rows;
  VectorView<const TridiagonalSummary<Real>> summaries;
  /// One for each matrix; if empty, `common_range` serves them all.
  VectorView<const IndexRange> ranges;
  IndexRange common_range;
  Tolerance tolerance;
  MatrixView<Real> values;
  VectorView<int> status;
  int log2_probes = 0;

  SWELL_INLINE int probes() const { return 1 << log2_probes; }
  SWELL_INLINE int values_per_team() const { return shifts_per_team >> log2_probes; }
  SWELL_INLINE Index teams_per_matrix() const {
    return std::max<Index>(1, ceil_div(values.extent(0), values_per_team()));
  }

  SWELL_KERNEL void operator()(Team team) const {
    const Index b = team.index() / teams_per_matrix();
    const int offset = static_cast<int>(team.index() % teams_per_matrix()) * values_per_team();
    const IndexRange range = ranges.size() > 0 ? ranges[b] : common_range;
    const int slots = std::min(values_per_team(), static_cast<int>(values.extent(0)) - offset);
    const int wanted = std::min(slots, range.last - range.first - offset);
    const TridiagonalSummary<Real> summary = summaries[b];
    const Real resolution = summary.resolution(tolerance);
    Scratch& s = *team.scratch<Scratch>();

    team.for_each(values_per_team(), [&](int j) {
      s.lower[j] = summary.lower;
      s.upper[j] = summary.upper;
    });
    for (int open = wanted; open > 0;) {
      probe(team, rows[b], s);
      open = team.sum<int>(
          wanted, [&](int j) { return narrow(s, j, range.first + offset + j, resolution); });
    }
    team.for_each(slots, [&](int j) {
      const Real middle = (s.lower[j] + s.upper[j]) / 2 / summary.scale;
      values(offset + j, b) = summary.finite && j < wanted ? middle : Real{not_a_number<Real>};
    });
    if (offset == 0 && team.is_leader()) status[b] = summary.finite ? succeeded : int{not_finite};
  }

  /// Counts at evenly spaced shifts inside each bracket.
  SWELL_KERNEL void probe(Team team, VectorView<const TridiagonalRow<Real>> matrix,
                          Scratch& s) const {
    const Real spacing = Real{1} / static_cast<Real>(probes() + 1);
    team.for_each(shifts_per_team / pack, [&](int member) {
      for (int slot = member * pack; slot < (member + 1) * pack; ++slot) {
        const int j = slot >> log2_probes;
        const Real fraction = static_cast<Real>(slot - j * probes() + 1) * spacing;
        s.shifts[slot] = s.lower[j] + fraction * (s.upper[j] - s.lower[j]);
      }
      count_negative_pivots<pack>(matrix, s.shifts + member * pack, s.counts + member * pack);
    });
  }

  /// Shrinks bracket j around eigenvalue number k. Returns 1 if it is still too wide.
  SWELL_KERNEL int narrow(Scratch& s, int j, int k, Real resolution) const {
    const auto too_wide = [&] {
      const Real rounding = 2 * epsilon<Real> * std::max(-s.lower[j], s.upper[j]);
      return s.upper[j] - s.lower[j] > std::max(resolution, rounding);
    };
    if (!too_wide()) return 0;
    int below = 0;
    for (int p = 0; p < probes(); ++p) below += s.counts[j * probes() + p] <= k ? 1 : 0;
    // Indexing, because a branch on `below` would be mispredicted half of the time.
    const Real* shifts = s.shifts + j * probes();
    const Real lower[] = {s.lower[j], shifts[std::max(below - 1, 0)]};
    const Real upper[] = {s.upper[j], shifts[std::min(below, probes() - 1)]};
    s.lower[j] = lower[below > 0 ? 1 : 0];
    s.upper[j] = upper[below < probes() ? 1 : 0];
    return too_wide() ? 1 : 0;
  }
};

/// p probes gain only log₂(p + 1) bits a round, so use several only on lanes that would be idle.
template <class Real>
void run(const Executor& exec, Bisection<Real> kernel) {
  constexpr int shifts_per_team = Bisection<Real>::shifts_per_team;
  const Index lanes = compiled_for_gpu ? 32768 : Index{shifts_per_team} * cpu_threads();
  const Index m = kernel.values.extent(0);
  while (2 * kernel.probes() <= std::min(32, shifts_per_team) &&
         2 * kernel.probes() * m <=
             std::max<Index>(shifts_per_team, lanes / kernel.status.size())) {
    ++kernel.log2_probes;
  }
  for_each_team<64>(exec,
                    {.teams = kernel.teams_per_matrix() * kernel.status.size(),
                     .threads = shifts_per_team,
                     .scratch_bytes = sizeof(typename Bisection<Real>::Scratch)},
                    kernel);
}

}  // namespace

template <class Real>
ScaledTridiagonal<Real> scaled(const char* function, const Executor& exec,
                               Tridiagonal<Real> matrices) {
  const Index n = matrices.order();
  const Index batch = matrices.batch();
  require_on_device(function, exec, "diagonal", matrices.diagonal);
  require_operand(function, exec, "off_diagonal", matrices.off_diagonal,
                  {std::max<Index>(n - 1, 0), batch});
  require(function, n < (Index{1} << 30), "the order must be below 2^30");
  ScaledTridiagonal<Real> result{{exec, {n, batch}}, {exec, {batch}}};
  for_each_team(exec, {.teams = batch, .threads = team_threads(n / 2, 256)},
                Scaling<Real>{matrices, result.rows.view(), result.summaries.view()});
  return result;
}

}  // namespace detail

template <class Real>
void gerschgorin_bounds(const Executor& exec, Tridiagonal<Real> matrices, MatrixView<Real> bounds) {
  if (needs_twin(exec)) return gpu_twin<gerschgorin_bounds<Real>>()(exec, matrices, bounds);
  require_operand(__func__, exec, "bounds", bounds, {2, matrices.batch()});
  const auto scaled = detail::scaled(__func__, exec, matrices);
  const auto summaries = scaled.summaries.view();
  const Real nan = detail::not_a_number<Real>;
  parallel_for(exec, matrices.batch(), [=] SWELL_KERNEL(Index b) {
    bounds(0, b) = summaries[b].finite ? summaries[b].lower / summaries[b].scale : nan;
    bounds(1, b) = summaries[b].finite ? summaries[b].upper / summaries[b].scale : nan;
  });
}

template <class Real>
void sturm_counts(const Executor& exec, Tridiagonal<Real> matrices,
                  MatrixView<const Like<Real>> shifts, MatrixView<int> counts) {
  if (needs_twin(exec)) return gpu_twin<sturm_counts<Real>>()(exec, matrices, shifts, counts);
  require_operand(__func__, exec, "shifts", shifts, {shifts.extent(0), matrices.batch()});
  require_operand(__func__, exec, "counts", counts, shifts.extents());
  const auto scaled = detail::scaled(__func__, exec, matrices);
  const auto rows = scaled.rows.view();
  const auto summaries = scaled.summaries.view();
  parallel_for(exec, counts.extents(), [=] SWELL_KERNEL(Index j, Index b) {
    const bool valid = summaries[b].finite && !std::isnan(shifts(j, b));
    counts(j, b) = valid ? detail::sturm_count(rows[b], summaries[b], shifts(j, b)) : not_finite;
  });
}

template <class Real>
void bisect(const Executor& exec, Tridiagonal<Real> matrices, Index first, MatrixView<Real> values,
            VectorView<int> status, Tolerance tolerance) {
  if (needs_twin(exec)) {
    return gpu_twin<bisect<Real>>()(exec, matrices, first, values, status, tolerance);
  }
  const Index m = values.extent(0);
  require_operand(__func__, exec, "values", values, {m, matrices.batch()});
  require_operand(__func__, exec, "status", status, {matrices.batch()});
  require(__func__, first >= 0 && first <= matrices.order() - m,
          "the eigenvalues asked for must be among numbers 0 to n - 1");
  detail::require_valid(__func__, tolerance);
  const auto scaled = detail::scaled(__func__, exec, matrices);
  if (matrices.batch() == 0) return;
  const detail::IndexRange range{static_cast<int>(first), static_cast<int>(first + m)};
  detail::run<Real>(
      exec, {scaled.rows.view(), scaled.summaries.view(), {}, range, tolerance, values, status});
}

template <class Real>
void bisect_interval(const Executor& exec, Tridiagonal<Real> matrices, Like<Real> lower,
                     Like<Real> upper, MatrixView<Real> values, VectorView<int> found,
                     VectorView<int> status, Tolerance tolerance) {
  if (needs_twin(exec)) {
    return gpu_twin<bisect_interval<Real>>()(exec, matrices, lower, upper, values, found, status,
                                             tolerance);
  }
  require_operand(__func__, exec, "values", values, {values.extent(0), matrices.batch()});
  require_operand(__func__, exec, "found", found, {matrices.batch()});
  require_operand(__func__, exec, "status", status, {matrices.batch()});
  require(__func__, lower <= upper, "the interval needs lower <= upper");
  detail::require_valid(__func__, tolerance);
  const auto scaled = detail::scaled(__func__, exec, matrices);
  if (matrices.batch() == 0) return;
  const auto rows = scaled.rows.view();
  const auto summaries = scaled.summaries.view();
  Array<detail::IndexRange> range_array{exec, {matrices.batch()}};
  const auto ranges = range_array.view();
  parallel_for(exec, matrices.batch(), [=] SWELL_KERNEL(Index b) {
    const int first = detail::sturm_count(rows[b], summaries[b], lower);
    const int last = detail::sturm_count(rows[b], summaries[b], upper);
    found[b] = summaries[b].finite ? std::max(last - first, 0) : 0;
    ranges[b] = {first, first + found[b]};
  });
  detail::run<Real>(exec, {rows, summaries, ranges, {}, tolerance, values, status});
}

#define SWELL_INSTANTIATE(Real)                                                                   \
  template detail::ScaledTridiagonal<Real> detail::scaled(const char*, const Executor&,           \
                                                          Tridiagonal<Real>);                     \
  template void gerschgorin_bounds(const Executor&, Tridiagonal<Real>, MatrixView<Real>);         \
  template void sturm_counts(const Executor&, Tridiagonal<Real>, MatrixView<const Real>,          \
                             MatrixView<int>);                                                    \
  template void bisect(const Executor&, Tridiagonal<Real>, Index, MatrixView<Real>,               \
                       VectorView<int>, Tolerance);                                               \
  template void bisect_interval(const Executor&, Tridiagonal<Real>, Real, Real, MatrixView<Real>, \
                                VectorView<int>, VectorView<int>, Tolerance);
SWELL_INSTANTIATE(float)
SWELL_INSTANTIATE(double)

}  // namespace swell::linalg
