// Mixed-precision operations on vectors.
//
// Operands are a vector, the columns of a matrix or the columns of a batch. x and y are both real
// or both complex, in any two precisions. Updates work in the higher of the two, and sums in
// double precision in a fixed order. Results stay on the device, one for each column; only the
// functions that return a number wait for the queue. To combine complex vectors with arrays of
// real coefficients, or for Re⟨x|y⟩, pass x.as<Real>() and y.as<Real>().
#pragma once

#include "core/array.hpp"
#include "linalg/coefficient.hpp"

namespace swell::linalg {

/// One number for each vector in a view of this rank.
template <class T, int Rank>
using PerVector = View<T, (Rank == 3 ? 2 : 1)>;

namespace detail {

/// y ← α x + β y
template <class X, class Y>
struct Update {
  static_assert(is_complex<X> == is_complex<Y>, "x and y must be both real or both complex");
  Coefficient<Wide<Y>> alpha;
  BatchView<const X> x;
  Coefficient<Wide<Y>> beta;
  BatchView<Y> y;
};

template <class X, class Y>
void axpby(const Executor& exec, const Update<X, Y>& update);
template <class X, class Y>
void axpby_squared_norm(const Executor& exec, const Update<X, Y>& update,
                        MatrixView<double> result);
template <class X, class Y>
void axpby_dot(const Executor& exec, const Update<X, Y>& update, BatchView<const Y> z,
               MatrixView<Wide<Y>> result);
template <class X, class Y>
void dot(const Executor& exec, BatchView<const X> x, BatchView<const Y> y,
         MatrixView<Wide<Y>> result);
template <class X>
void squared_norm(const Executor& exec, BatchView<const X> x, MatrixView<double> result);
template <class X, class Y>
void multi_axpy(const Executor& exec, BatchView<const Wide<Y>> a, BatchView<const X> x,
                BatchView<Y> y, double factor);
template <class X, class Y>
void multi_dot(const Executor& exec, BatchView<const X> x, BatchView<const Y> y,
               BatchView<Wide<Y>> result);

template <class AnyView>
auto as_batch(const AnyView& view) {
  return view.template as_rank<3>();
}

}  // namespace detail

/// y ← α x + β y. Where β = 0, y need not be initialised.
template <class X, class Y, int Rank>
void axpby(const Executor& exec, Coefficient<Wide<Y>> alpha, View<const X, Rank> x,
           Coefficient<Wide<Y>> beta, View<Y, Rank> y) {
  detail::axpby<X, Y>(exec, {alpha, detail::as_batch(x), beta, detail::as_batch(y)});
}

/// y ← α x + y
template <class X, class Y, int Rank>
void axpy(const Executor& exec, Coefficient<Wide<Y>> alpha, View<const X, Rank> x,
          View<Y, Rank> y) {
  axpby(exec, alpha, x, 1, y);
}

/// y ← x, between any strides and precisions.
template <class X, class Y, int Rank>
void convert(const Executor& exec, View<const X, Rank> x, View<Y, Rank> y) {
  axpby(exec, 1, x, 0, y);
}

/// result ← ⟨x|y⟩ = Σ_i x_i* y_i
template <class X, class Y, int Rank>
void dot(const Executor& exec, View<const X, Rank> x, View<const Y, Rank> y,
         Like<PerVector<Wide<Y>, Rank>> result) {
  detail::dot<X, Y>(exec, detail::as_batch(x), detail::as_batch(y), result.template as_rank<2>());
}

/// result ← ⟨x|x⟩
template <class X, int Rank>
void squared_norm(const Executor& exec, View<const X, Rank> x,
                  Like<PerVector<double, Rank>> result) {
  detail::squared_norm<X>(exec, detail::as_batch(x), result.template as_rank<2>());
}

/// y ← α x + β y and result ← ⟨y|y⟩ in one pass.
template <class X, class Y, int Rank>
void axpby_squared_norm(const Executor& exec, Coefficient<Wide<Y>> alpha, View<const X, Rank> x,
                        Coefficient<Wide<Y>> beta, View<Y, Rank> y,
                        Like<PerVector<double, Rank>> result) {
  detail::axpby_squared_norm<X, Y>(exec, {alpha, detail::as_batch(x), beta, detail::as_batch(y)},
                                   result.template as_rank<2>());
}

/// y ← α x + β y and result ← ⟨z|y⟩ in one pass. z must not overlap y.
template <class X, class Y, int Rank>
void axpby_dot(const Executor& exec, Coefficient<Wide<Y>> alpha, View<const X, Rank> x,
               Coefficient<Wide<Y>> beta, View<Y, Rank> y, Like<View<const Y, Rank>> z,
               Like<PerVector<Wide<Y>, Rank>> result) {
  detail::axpby_dot<X, Y>(exec, {alpha, detail::as_batch(x), beta, detail::as_batch(y)},
                          detail::as_batch(z), result.template as_rank<2>());
}

/// y_j ← y_j + factor Σ_i a_ij x_i for the columns of each matrix. a may have either precision.
template <class A, class X, class Y, int Rank>
void multi_axpy(const Executor& exec, View<const A, Rank> a, View<const X, Rank> x, View<Y, Rank> y,
                double factor = 1) {
  if constexpr (std::is_same_v<A, Wide<Y>>) {
    detail::multi_axpy<X, Y>(exec, detail::as_batch(a), detail::as_batch(x), detail::as_batch(y),
                             factor);
  } else if constexpr (is_complex<Y> && !is_complex<A>) {
    multi_axpy(exec, a, x.template as<RealOf<X>>(), y.template as<RealOf<Y>>(), factor);
  } else {
    require_on_device("multi_axpy", exec, "a", a);
    Array<Wide<Y>, Rank> wide{exec, a.extents()};
    convert(exec, a, wide.view());
    multi_axpy(exec, wide.view(), x, y, factor);
  }
}

/// result_ij ← ⟨x_i|y_j⟩ for the columns of each matrix.
template <class X, class Y, int Rank>
void multi_dot(const Executor& exec, View<const X, Rank> x, View<const Y, Rank> y,
               Like<View<Wide<Y>, Rank>> result) {
  detail::multi_dot<X, Y>(exec, detail::as_batch(x), detail::as_batch(y), detail::as_batch(result));
}

/// ⟨x|y⟩, on the host.
template <class X, class Y>
Wide<Y> dot(const Executor& exec, VectorView<const X> x, VectorView<const Y> y) {
  Array<Wide<Y>> result{exec, {1}};
  dot(exec, x, y, result.view());
  return to_host(result)[0];
}

/// √⟨x|x⟩, on the host.
template <class X>
double norm(const Executor& exec, VectorView<const X> x) {
  Array<double> result{exec, {1}};
  squared_norm(exec, x, result.view());
  return std::sqrt(to_host(result)[0]);
}

}  // namespace swell::linalg

/// Applies a macro to every pair of operand types, for explicit instantiation.
#define SWELL_FOR_EACH_OPERAND_PAIR(apply) \
  apply(float, float);                     \
  apply(float, double);                    \
  apply(double, float);                    \
  apply(double, double);                   \
  apply(Complex<float>, Complex<float>);   \
  apply(Complex<float>, Complex<double>);  \
  apply(Complex<double>, Complex<float>);  \
  apply(Complex<double>, Complex<double>)
