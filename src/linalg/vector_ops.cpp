#include "linalg/vector_ops.hpp"

#include "linalg/sweep.hpp"

namespace swell::linalg::detail {

template <class T>
SWELL_INLINE bool is_zero(T z) {
  return real(z) == 0 && imag(z) == 0;
}

/// What an update knows about β at compile time. Where β = 0, y may hold NaN.
enum class Beta { zero, nonzero, unknown };

/// The function i ↦ α x_i + β y_i for one stretch's vector.
template <Beta Known = Beta::unknown, class X, class Y, int Depth>
SWELL_KERNEL auto updated_element(const Update<X, Y>& update, const Stretch<Depth>& stretch) {
  using Higher = std::conditional_t<(sizeof(X) > sizeof(Y)), X, Y>;
  const auto alpha = static_cast<Higher>(update.alpha(stretch.column, stretch.matrix));
  const auto beta = static_cast<Higher>(update.beta(stretch.column, stretch.matrix));
  const bool keeps_y = !is_zero(beta);
  const X* x = stretch.of(update.x);
  const Y* y = stretch.of(update.y);
  return [=](Index i) {
    const Higher term = alpha * static_cast<Higher>(x[i]);
    if (Known == Beta::zero) return static_cast<Y>(term);
    const auto old = static_cast<Higher>(y[i]);
    return static_cast<Y>(term + beta * (Known == Beta::nonzero || keeps_y ? old : Higher{}));
  };
}

template <class X, class Y>
void require_valid(const char* function, const Executor& exec, const Update<X, Y>& update) {
  require_on_device(function, exec, "y", update.y);
  require_operand(function, exec, "x", update.x, update.y.extents());
  update.alpha.require_fit(function, exec, "alpha", update.y.extents());
  update.beta.require_fit(function, exec, "beta", update.y.extents());
}

template <class Sum>
void require_sums(const char* function, const Executor& exec, MatrixView<Sum> result,
                  Extents<3> vectors) {
  require_operand(function, exec, "result", result, {vectors[1], vectors[2]});
}

template <class X, class Y>
void axpby(const Executor& exec, const Update<X, Y>& update) {
  if (needs_twin(exec)) return gpu_twin<axpby<X, Y>>()(exec, update);
  require_valid("axpby", exec, update);
  constexpr int depth = sweep_depth<Y>;
  sweep<depth>(exec, update.y.extents(), [=] SWELL_KERNEL(const Stretch<depth>& stretch) {
    // A branch around each load would keep the loads from overlapping.
    if (is_zero(update.beta(stretch.column, stretch.matrix))) {
      stretch.update(stretch.of(update.y), updated_element<Beta::zero>(update, stretch));
    } else {
      stretch.update(stretch.of(update.y), updated_element<Beta::nonzero>(update, stretch));
    }
  });
}

template <class X, class Y>
void axpby_squared_norm(const Executor& exec, const Update<X, Y>& update,
                        MatrixView<double> result) {
  if (needs_twin(exec)) return gpu_twin<axpby_squared_norm<X, Y>>()(exec, update, result);
  require_valid("axpby_squared_norm", exec, update);
  require_sums("axpby_squared_norm", exec, result, update.y.extents());
  constexpr int depth = sweep_depth<Y>;
  const auto body = [=] SWELL_KERNEL(const Stretch<depth>& stretch) {
    Y* y = stretch.of(update.y);
    return stretch.template run<double>(updated_element(update, stretch), [=](Index i, Y element) {
      y[i] = element;
      return abs2(static_cast<Wide<Y>>(element));
    });
  };
  sweep_and_sum<depth>(exec, update.y.extent(0), result, body);
}

template <class X, class Y>
void axpby_dot(const Executor& exec, const Update<X, Y>& update, BatchView<const Y> z,
               MatrixView<Wide<Y>> result) {
  if (needs_twin(exec)) return gpu_twin<axpby_dot<X, Y>>()(exec, update, z, result);
  require_valid("axpby_dot", exec, update);
  require_operand("axpby_dot", exec, "z", z, update.y.extents());
  require_sums("axpby_dot", exec, result, update.y.extents());
  constexpr int depth = sweep_depth<Y>;
  const auto body = [=] SWELL_KERNEL(const Stretch<depth>& stretch) {
    Y* y = stretch.of(update.y);
    const Y* bra = stretch.of(z);
    const auto updated = updated_element(update, stretch);
    using Pair = std::array<Y, 2>;
    const auto read = [=](Index i) { return Pair{bra[i], updated(i)}; };
    return stretch.template run<Wide<Y>>(read, [=](Index i, const Pair& pair) {
      y[i] = pair[1];
      return wide_product(pair[0], pair[1]);
    });
  };
  sweep_and_sum<depth>(exec, z.extent(0), result, body);
}

template <class X, class Y>
void dot(const Executor& exec, BatchView<const X> x, BatchView<const Y> y,
         MatrixView<Wide<Y>> result) {
  if (needs_twin(exec)) return gpu_twin<dot<X, Y>>()(exec, x, y, result);
  require_on_device("dot", exec, "y", y);
  require_operand("dot", exec, "x", x, y.extents());
  require_sums("dot", exec, result, y.extents());
  constexpr int depth = sweep_depth<Y>;
  sweep_and_sum<depth>(exec, x.extent(0), result, [=] SWELL_KERNEL(const Stretch<depth>& stretch) {
    const X* bra = stretch.of(x);
    const Y* ket = stretch.of(y);
    return stretch.sum([=](Index i) { return wide_product(bra[i], ket[i]); });
  });
}

template <class X>
void squared_norm(const Executor& exec, BatchView<const X> x, MatrixView<double> result) {
  if (needs_twin(exec)) return gpu_twin<squared_norm<X>>()(exec, x, result);
  require_on_device("squared_norm", exec, "x", x);
  require_sums("squared_norm", exec, result, x.extents());
  constexpr int depth = 2 * sweep_depth<X>;
  sweep_and_sum<depth>(exec, x.extent(0), result, [=] SWELL_KERNEL(const Stretch<depth>& stretch) {
    const X* vector = stretch.of(x);
    return stretch.sum([=](Index i) { return abs2(static_cast<Wide<X>>(vector[i])); });
  });
}

#define SWELL_INSTANTIATE(X, Y)                                                               \
  template void axpby(const Executor&, const Update<X, Y>&);                                  \
  template void axpby_squared_norm(const Executor&, const Update<X, Y>&, MatrixView<double>); \
  template void axpby_dot(const Executor&, const Update<X, Y>&, BatchView<const Y>,           \
                          MatrixView<Wide<Y>>);                                               \
  template void dot(const Executor&, BatchView<const X>, BatchView<const Y>, MatrixView<Wide<Y>>)
SWELL_FOR_EACH_OPERAND_PAIR(SWELL_INSTANTIATE);

template void squared_norm(const Executor&, BatchView<const float>, MatrixView<double>);
template void squared_norm(const Executor&, BatchView<const double>, MatrixView<double>);
template void squared_norm(const Executor&, BatchView<const Complex<float>>, MatrixView<double>);
template void squared_norm(const Executor&, BatchView<const Complex<double>>, MatrixView<double>);

}  // namespace swell::linalg::detail
