#include "hamiltonian/paw_moments.hpp"

#include "core/parallel.hpp"
#include "linalg/gemm.hpp"

namespace swell {
namespace {

using linalg::Op;

/// A vector field without a gradient, as (point, axis).
template <class T>
MatrixView<T> as_vectors(View<T, 5> field) {
  return field.reshaped(field.size() / 3, 3);
}

/// ∂n′(point)/∂n(j), for the slope of a parabola through three points as in PawTables.
SWELL_INLINE double slope_weight(VectorView<const double> r, Index point, Index j) {
  const Index i = point < 1 ? 1 : point > r.size() - 2 ? r.size() - 2 : point;
  if (j < i - 1 || j > i + 1) return 0;
  const double ratio = (r[i + 1] - r[i]) / (r[i] - r[i - 1]);
  return (j < i ? -ratio : j > i ? 1 / ratio : ratio - 1 / ratio) / (r[i + 1] - r[i - 1]);
}

void find_frames(const Executor& exec, MatrixView<const double> m, Vec3 axis, VectorView<double> mu,
                 VectorView<Vec3> directions) {
  parallel_for(exec, mu.size(), [=] SWELL_KERNEL(Index i) {
    const LocalFrame frame = local_frame({m(i, 0), m(i, 1), m(i, 2)}, axis);
    mu[i] = frame.mu;
    directions[i] = frame.direction;
  });
}

}  // namespace

void add_reflection(const Executor& exec, const PawTables& tables, View<const double, 5> small,
                    View<double, 5> m) {
  const auto directions = tables.directions.view();
  const auto in = as_vectors(small);
  const auto out = as_vectors(m);
  const Index n_r = m.extent(0);
  parallel_for(exec, out.extent(0), [=] SWELL_KERNEL(Index i) {
    const Vec3 u = directions[i / n_r % directions.size()];
    const double along = dot(u, Vec3{in(i, 0), in(i, 1), in(i, 2)});
    for (int axis = 0; axis < 3; ++axis) out(i, axis) -= 2 * along * u[axis];
  });
}

SphereMoments::SphereMoments(const Executor& exec, const PawTables& tables, View<const double, 5> m,
                             Vec3 axis)
    : exec_{exec},
      tables_{tables},
      mu_{exec, {m.extent(0), m.extent(1), m.extent(2)}},
      directions_{exec, {mu_.size()}} {
  find_frames(exec, as_vectors(m), axis, mu_.view().flat(), directions_.view());
}

Array<double, 5> SphereMoments::radial_factors() const {
  const auto r = tables_.r.view();
  Array<double, 5> result{
      exec_, {r.size(), tables_.angular.extent(0), mu_.extent(2), n_radial_factors, 1}};
  const auto n = result.view()[0];
  linalg::gemm(exec_, Op::none, Op::adjoint, 1, mu_.view(), tables_.projection.view(), 0, n[0]);
  parallel_for(exec_, n[0].extents(), [=] SWELL_KERNEL(Index i, Index lm, Index atom) {
    double slope = 0;
    for (Index j = i < 2 ? 0 : i - 2; j <= i + 2 && j < r.size(); ++j) {
      slope += slope_weight(r, i, j) * n(j, lm, atom, 0);
    }
    n(i, lm, atom, 1) = slope;
    n(i, lm, atom, 2) = n(i, lm, atom, 0) / r[i];
  });
  return result;
}

Array<double, 5> SphereMoments::split(View<const double, 5> rho, View<const double, 5> mu) const {
  Array<double, 5> result{exec_, {rho.extent(0), rho.extent(1), rho.extent(2), rho.extent(3), 2}};
  const auto of_spin = result.view().reshaped(rho.size(), 2);
  const auto total = rho.flat();
  const auto expanded = mu.flat();
  const auto values = mu_.view().flat();
  parallel_for(exec_, total.size(), [=] SWELL_KERNEL(Index i) {
    const double difference = i < values.size() ? values[i] : expanded[i];
    of_spin(i, 0) = (total[i] + difference) / 2;
    of_spin(i, 1) = (total[i] - difference) / 2;
  });
  return result;
}

void SphereMoments::join(View<const double, 5> fields, View<double, 5> rho,
                         View<double, 5> mu) const {
  const auto of_spin = fields.reshaped(rho.size(), 2);
  const auto total = rho.flat();
  const auto difference = mu.flat();
  parallel_for(exec_, total.size(), [=] SWELL_KERNEL(Index i) {
    total[i] = (of_spin(i, 0) + of_spin(i, 1)) / 2;
    difference[i] = (of_spin(i, 0) - of_spin(i, 1)) / 2;
  });
}

void SphereMoments::field(View<double, 5> mu, View<double, 5> radial, View<double, 5> B) const {
  const auto r = tables_.r.view();
  const auto v = radial[0];
  parallel_for(exec_, v[0].extents(), [=] SWELL_KERNEL(Index j, Index lm, Index atom) {
    double sum = v(j, lm, atom, 2) / r[j];
    for (Index i = j < 2 ? 0 : j - 2; i <= j + 2 && i < r.size(); ++i) {
      sum += slope_weight(r, i, j) * v(i, lm, atom, 1);
    }
    v(j, lm, atom, 0) = sum;
  });
  linalg::gemm(exec_, Op::none, Op::none, 1, v[0], tables_.projection.view(), 1, mu[0][0]);

  const auto strength = mu[0][0].flat();
  const auto directions = directions_.view();
  const auto out = as_vectors(B);
  parallel_for(exec_, out.extents(), [=] SWELL_KERNEL(Index i, Index axis) {
    out(i, axis) = strength[i] * directions[i][axis];
  });
}

}  // namespace swell
