#include "basis/atomic_shapes.hpp"

#include "basis/radial_table.hpp"
#include "core/parallel.hpp"

namespace swell {

struct AtomicShapes::Evaluator {
  Harmonics harmonics;
  VectorView<const int> l_of_radial;
  MatrixView<const double> tables;

  /// Calls use(function, F(q)) for each function.
  template <class T, class Use>
  SWELL_INLINE void for_each(const Triple<T>& q, Use use) const {
    using std::sqrt;
    // The tiny term keeps q = 0 finite; there f vanishes for l > 0, so any direction will do.
    const T length = sqrt(dot(q, q) + 1e-60);
    const T inverse = 1.0 / length;
    T y[Harmonics::most];
    harmonics.evaluate(Triple<T>{q.x * inverse, q.y * inverse, q.z * inverse}, y);
    const Interpolation<T> interpolate{length};
    Index function = 0;
    for (Index radial = 0; radial < l_of_radial.size(); ++radial) {
      const int l = l_of_radial[radial];
      const T f = (l % 4 < 2 ? 1.0 : -1.0) * interpolate(tables[radial]);
      for (int m = -l; m <= l; ++m) use(function++, f * y[harmonic_index(l, m)]);
    }
  }
};

AtomicShapes::AtomicShapes(const Executor& exec, const std::vector<int>& l_of_radial,
                           const std::vector<double>& tables)
    : exec_{exec},
      harmonics_{l_of_radial.empty() ? 0
                                     : *std::max_element(l_of_radial.begin(), l_of_radial.end())},
      l_of_radial_{to_device(exec, l_of_radial)} {
  const Index n_radial = std::ssize(l_of_radial);
  for (int radial = 0; radial < n_radial; ++radial) {
    const int l = l_of_radial[radial];
    for (int m = -l; m <= l; ++m) functions_.push_back({radial, l, harmonic_index(l, m)});
  }
  device_functions_ = to_device(exec, functions_);
  if (n_radial > 0) tables_ = to_device<2>(exec, tables, {std::ssize(tables) / n_radial, n_radial});
}

AtomicShapes::Evaluator AtomicShapes::evaluator() const {
  return {harmonics_, l_of_radial_.view(), tables_.view()};
}

Array<double, 2> AtomicShapes::evaluate(VectorView<const Vec3> q) const {
  Array<double, 2> result{exec_, {q.size(), size()}};
  const auto values = result.view();
  const Evaluator shapes = evaluator();
  parallel_for(exec_, q.size(), [=] SWELL_KERNEL(Index i) {
    shapes.for_each(q[i], [&](Index function, double F) { values(i, function) = F; });
  });
  return result;
}

Mat3 AtomicShapes::strain_derivative(VectorView<const Vec3> q,
                                     MatrixView<const double> weights) const {
  const Evaluator shapes = evaluator();
  return sum_over<Mat3>(exec_, q.size(), [=] SWELL_KERNEL(Index i) {
    using Variable = Dual<3>;
    const Triple<Variable> variable{Variable::variable(q[i].x, 0), Variable::variable(q[i].y, 1),
                                    Variable::variable(q[i].z, 2)};
    Variable sum{0};
    shapes.for_each(
        variable, [&](Index function, const Variable& F) { sum = sum + weights(i, function) * F; });
    return -outer({sum.slope[0], sum.slope[1], sum.slope[2]}, q[i]);
  });
}

}  // namespace swell
