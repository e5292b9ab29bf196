// Inverse iteration with a complex shift. One solve applies the Lorentzian
//   δ Im (T − λ − iδ)⁻¹ = δ² / ((T − λ)² + δ²),
// which falls off like two real solves. It is flat across a cluster narrower than δ, so the
// cluster's vectors stay independent and can be iterated at the same time. And no pivot of
// T − λ − iδ is smaller than δ, so the factorisation needs no row exchanges.
#include "linalg/scaled_tridiagonal.hpp"
#include "linalg/squad.hpp"

namespace swell::linalg {
namespace detail {
namespace {

/// Uniform in (−1, 1), and the same on every device and in every run.
template <class Real>
SWELL_KERNEL Real noise(unsigned i, unsigned stream) {
  unsigned bits = i * 0x9E3779B1U + (stream + 1) * 0x85EBCA77U;
  bits = (bits ^ (bits >> 16)) * 0x7FEB352DU;
  bits = (bits ^ (bits >> 15)) * 0x846CA68BU;
  return static_cast<Real>(static_cast<int>((bits ^ (bits >> 16)) | 1U)) * Real{0x1p-31};
}

template <class Real>
struct Filter {
  Real centre;
  Real width;
  /// The narrowest that the current vector allows.
  Real needed_width;
  /// The part of a unit vector that survived the last filtering and orthogonalisation.
  Real gain;
  /// The first vector of its cluster.
  int cluster;
};

/// Row i of L D Lᵀ y = x after elimination: y_i = partial − multiplier y_{i+1}.
template <class Real>
struct EliminatedRow {
  Complex<Real> partial;
  Complex<Real> multiplier;
};

/// One matrix's iteration.
template <class Real>
struct Iteration {
  static constexpr int lanes = 8;
  /// The loss of orthogonality is ε over the gain, and the residual δ over the gain.
  static constexpr Real least_gain = 0.25;

  Team team;
  int n;
  int m;
  const TridiagonalRow<Real>* rows;
  Filter<Real>* filters;
  Real* vectors;
  Index leading_dimension;
  /// (member, row)
  MatrixView<EliminatedRow<Real>> eliminated;
  Real resolution;
  Real norm;

  SWELL_KERNEL Real* vector(int j) const { return vectors + j * leading_dimension; }

  /// Covers the error of an eigenvalue that rounding T's elements would move by ε sensitivity.
  SWELL_KERNEL Real width_for(Real sensitivity) const {
    return 2 * resolution + 4 * epsilon<Real> * sensitivity;
  }

  /// Whether the eigenvalues are known better than a typical one can be.
  SWELL_KERNEL bool resolves_grading() const { return 16 * resolution < epsilon<Real> * norm; }

  SWELL_KERNEL void start(VectorView<const Real> values, Real scale) const {
    for_each_squad<lanes>(team, 0, m, [&](int j, Squad<lanes> squad) {
      if (squad.is_leader()) filters[j] = {scale * values[j], width_for(norm), width_for(norm)};
      squad.for_each(0, n, [&](int i) { vector(j)[i] = noise<Real>(i, j); });
    });
  }

  /// x ← δ Im (T − λ − iδ)⁻¹ x
  SWELL_KERNEL void apply(Filter<Real> filter, Real* x) const {
    EliminatedRow<Real>* const saved = &eliminated(team.rank(), 0);
    const Index stride = eliminated.stride(1);
    EliminatedRow<Real> last{};
    TridiagonalRow<Real> row = rows[0];
    Real element = x[0];
    for (int i = 0; i < n; ++i) {
      const TridiagonalRow<Real> next = i + 1 < n ? rows[i + 1] : TridiagonalRow<Real>{};
      const Real next_element = i + 1 < n ? x[i + 1] : 0;
      const Complex<Real> shifted{row.diagonal - filter.centre, -filter.width};
      const Complex<Real> inverse = quick_reciprocal(shifted - row.coupling * last.multiplier);
      last = {inverse * (Complex<Real>{element} - row.coupling * last.partial),
              next.coupling * inverse};
      saved[i * stride] = last;
      row = next;
      element = next_element;
    }
    // Loads go in blocks, because the recurrence would otherwise wait for each.
    constexpr int block = 8;
    Complex<Real> y{};
    for (int top = n - 1; top >= 0; top -= block) {
      EliminatedRow<Real> loaded[block];
      for (int k = 0; k < block; ++k) loaded[k] = saved[std::max(top - k, 0) * stride];
      for (int k = 0; k < block; ++k) {
        y = add_product(loaded[k].partial, -loaded[k].multiplier, y);
        if (k <= top) x[top - k] = filter.width * y.im;
      }
    }
  }

  /// Joins neighbours less than `gap` apart into clusters, and returns the size of the largest.
  SWELL_KERNEL int form_clusters(Real gap) const {
    int largest = 0;
    for (int j = team.rank(); j < m; j += team.size()) {
      int first = j;
      while (first > 0 && filters[first].centre - filters[first - 1].centre <= gap) --first;
      filters[j].cluster = first;
      largest = std::max(largest, j - first + 1);
    }
    return team.combine(largest, [](int a, int b) { return a > b ? a : b; });
  }

  /// Modified Gram-Schmidt without normalising, in all clusters at once. Vectors whose eigenvalues
  /// are far enough apart are orthogonal already, to about ε ‖T‖ over their distance.
  SWELL_KERNEL void orthogonalise(Real gap) const {
    const int largest = form_clusters(gap);
    for (int step = 0; step + 1 < largest; ++step) {
      for_each_squad<32>(team, step + 1, m, [&](int j, Warp warp) {
        const int k = filters[j].cluster + step;
        if (k >= j || filters[j].centre - filters[k].centre > 16 * gap) return;
        const Real* u = vector(k);
        Real* x = vector(j);
        const Real length = warp.sum<Real>(0, n, [&](int i) { return u[i] * u[i]; });
        const Real overlap = warp.sum<Real>(0, n, [&](int i) { return u[i] * x[i]; });
        const Real share = is_negligible(length) ? 0 : overlap * quick_reciprocal(length);
        warp.share(0, n, [&](int i) { x[i] -= share * u[i]; });
      });
    }
  }

  SWELL_KERNEL static bool is_negligible(Real squared_length) {
    return !(squared_length > std::numeric_limits<Real>::min() / epsilon<Real>);
  }

  /// Normalises each vector, or restarts one that vanished.
  SWELL_KERNEL void normalise(int pass) const {
    for_each_squad<lanes>(team, 0, m, [&](int j, Squad<lanes> squad) {
      Real* x = vector(j);
      const Real length = squad.template sum<Real>(0, n, [&](int i) { return x[i] * x[i]; });
      const bool vanished = is_negligible(length);
      const Real gain = vanished ? 0 : std::sqrt(length);
      const Real factor = 1 / gain;
      squad.for_each(0, n, [&](int i) {
        x[i] = vanished ? noise<Real>(i, j + (pass + 1) * m) : factor * x[i];
      });
      if (squad.is_leader()) filters[j].gain = gain;
      if (!resolves_grading()) return;
      // |x|ᵀ |T| |x|
      const Real sensitivity = squad.template sum<Real>(0, n, [&](int i) {
        const Real before = i > 0 ? std::abs(rows[i].coupling * x[i - 1]) : 0;
        return std::abs(x[i]) * (std::abs(rows[i].diagonal * x[i]) + 2 * before);
      });
      if (squad.is_leader()) filters[j].needed_width = width_for(sensitivity);
    });
  }

  /// In a cluster somewhat wider than δ, the first vectors may take all that a later filter lets
  /// through. Wider filters make the cluster flat. Returns whether that was needed.
  SWELL_KERNEL bool widen_if_starved() const {
    if (team.sum<int>(m, [&](int j) { return filters[j].gain < least_gain ? 1 : 0; }) == 0) {
      return false;
    }
    team.for_each(m, [&](int j) {
      filters[j].width = 2 * std::max(filters[j].width, filters[j].needed_width);
    });
    return true;
  }

  /// A filter narrows as its vector retreats into the small end of a graded matrix. Returns whether
  /// any did.
  SWELL_KERNEL bool narrow_if_graded() const {
    const int narrowed = team.sum<int>(m, [&](int j) {
      if (filters[j].width <= 1024 * filters[j].needed_width) return 0;
      filters[j].width = filters[j].needed_width;
      return 1;
    });
    return narrowed > 0;
  }

  SWELL_KERNEL bool converge() const {
    constexpr int most_passes = 12;
    const Real close = 64 * width_for(norm);
    for (int pass = 0; pass < most_passes; ++pass) {
      team.for_each(m, [&](int j) { apply(filters[j], vector(j)); });
      // After the first pass it matters only that no two vectors are left alike.
      orthogonalise(pass == 0 ? close : std::max(close, norm / static_cast<Real>(2 * n)));
      normalise(pass);
      // The first pass starts from noise, so its gains say nothing.
      if (pass > 0 && widen_if_starved()) continue;
      const bool narrowed = resolves_grading() && narrow_if_graded();
      if (pass > 0 && !narrowed) return true;
    }
    return false;
  }
};

template <class Real>
struct InverseIteration {
  MatrixView<const TridiagonalRow<Real>> rows;
  VectorView<const TridiagonalSummary<Real>> summaries;
  MatrixView<const Real> values;
  Tolerance tolerance;
  MatrixView<Filter<Real>> filters;
  BatchView<EliminatedRow<Real>> eliminated;
  /// Of the vectors' copy in scratch memory; 0 if they are iterated in place.
  int scratch_stride;
  BatchView<Real> vectors;
  VectorView<int> status;

  SWELL_KERNEL void operator()(Team team) const {
    const Index b = team.index();
    const int n = static_cast<int>(vectors.extent(0));
    const int m = static_cast<int>(vectors.extent(1));
    const TridiagonalSummary<Real> summary = summaries[b];
    const int bad_values = team.sum<int>(m, [&](int j) { return is_finite(values(j, b)) ? 0 : 1; });
    if (!summary.finite || bad_values > 0) {
      if (team.is_leader()) status[b] = not_finite;
      return;
    }
    const bool in_scratch = scratch_stride > 0;
    const Iteration<Real> iteration{
        .team = team,
        .n = n,
        .m = m,
        .rows = rows[b].data(),
        .filters = filters[b].data(),
        .vectors = in_scratch ? team.scratch<Real>() : vectors[b].data(),
        .leading_dimension = in_scratch ? scratch_stride : vectors.stride(1),
        .eliminated = eliminated[b],
        .resolution = summary.resolution(tolerance),
        .norm = summary.norm()};
    iteration.start(values[b], summary.scale);
    const bool converged = iteration.converge() && is_ascending(team, values[b]);
    if (team.is_leader()) status[b] = converged ? succeeded : not_converged;
    if (!in_scratch) return;
    for_each_squad<32>(team, 0, m, [&](int j, Warp warp) {
      warp.for_each(0, n, [&](int i) { vectors(i, j, b) = iteration.vector(j)[i]; });
    });
  }

  /// Otherwise neighbours were not all orthogonalised.
  SWELL_KERNEL static bool is_ascending(Team team, VectorView<const Real> x) {
    return team.sum<int>(x.size() - 1, [&](Index j) { return x[j] > x[j + 1] ? 1 : 0; }) == 0;
  }
};

}  // namespace
}  // namespace detail

template <class Real>
void inverse_iteration(const Executor& exec, Tridiagonal<Real> matrices,
                       MatrixView<const Like<Real>> values, BatchView<Real> vectors,
                       VectorView<int> status, Tolerance tolerance) {
  if (needs_twin(exec)) {
    return gpu_twin<inverse_iteration<Real>>()(exec, matrices, values, vectors, status, tolerance);
  }
  const Index n = matrices.order();
  const Index m = values.extent(0);
  const Index batch = matrices.batch();
  require_operand(__func__, exec, "values", values, {m, batch});
  require_operand(__func__, exec, "vectors", vectors, {n, m, batch});
  require_operand(__func__, exec, "status", status, {batch});
  require(__func__, m <= n, "a matrix of order n has only n eigenvectors");
  detail::require_valid(__func__, tolerance);
  const auto scaled = detail::scaled(__func__, exec, matrices);

  constexpr int most_threads = 1024;
  const int threads = detail::team_threads(
      16 * m, std::clamp<Index>(detail::resident_threads / std::max<Index>(batch, 1) / 32 * 32, 64,
                                most_threads));
  // An odd stride spreads both rows and columns over the banks of shared memory.
  const Index stride = n | 1;
  const std::size_t bytes = sizeof(Real) * stride * m;
  const bool in_scratch = bytes <= detail::scratch_limit(exec);
  const Index solvers = compiled_for_gpu ? std::min<Index>(m, threads) : 1;
  Array<detail::Filter<Real>, 2> filters{exec, {m, batch}};
  Array<detail::EliminatedRow<Real>, 3> eliminated{exec, {solvers, n, batch}};
  for_each_team<most_threads>(
      exec, {.teams = batch, .threads = threads, .scratch_bytes = in_scratch ? bytes : 0},
      detail::InverseIteration<Real>{scaled.rows.view(), scaled.summaries.view(), values, tolerance,
                                     filters.view(), eliminated.view(),
                                     in_scratch ? static_cast<int>(stride) : 0, vectors, status});
}

template void inverse_iteration(const Executor&, Tridiagonal<float>, MatrixView<const float>,
                                BatchView<float>, VectorView<int>, Tolerance);
template void inverse_iteration(const Executor&, Tridiagonal<double>, MatrixView<const double>,
                                BatchView<double>, VectorView<int>, Tolerance);

}  // namespace swell::linalg
