// Scaling of matrices, in place.
//
// T is float, double or their Complex. Factors are of type T, RealOf<T> or double. They are a
// vector, which serves every matrix of a batch, or have a column for each matrix.
#pragma once

#include "linalg/coefficient.hpp"

namespace swell::linalg {

namespace detail {
template <class T, class Factor>
void scale_rows(const Executor& exec, BatchView<T> a, MatrixView<const Factor> factors);
template <class T, class Factor>
void scale_columns(const Executor& exec, BatchView<T> a, Coefficient<Factor> factors);
}  // namespace detail

/// a(i, j, matrix) ← factors(i, matrix) a(i, j, matrix)
template <class T, int Rank, class Factor, int FactorRank>
void scale_rows(const Executor& exec, View<T, Rank> a, View<const Factor, FactorRank> factors) {
  const auto batch = a.template as_rank<3>();
  const auto per_matrix = broadcast(factors.template as_rank<2>(), batch.extent(2));
  require_on_device("scale_rows", exec, "a", a);
  require_operand("scale_rows", exec, "factors", per_matrix, {batch.extent(0), batch.extent(2)});
  detail::scale_rows<T, Factor>(exec, batch, per_matrix);
}

/// a(i, j, matrix) ← factors(j, matrix) a(i, j, matrix)
template <class T, int Rank, class Factor, int FactorRank>
void scale_columns(const Executor& exec, View<T, Rank> a, View<const Factor, FactorRank> factors) {
  const auto batch = a.template as_rank<3>();
  const auto per_matrix = broadcast(factors.template as_rank<2>(), batch.extent(2));
  require_on_device("scale_columns", exec, "a", a);
  require_operand("scale_columns", exec, "factors", per_matrix, {batch.extent(1), batch.extent(2)});
  detail::scale_columns<T, Factor>(exec, batch, per_matrix);
}

/// a ← scalar a, with any real scalar, or a complex one if a is complex.
template <class T, int Rank, class Scalar>
void scale(const Executor& exec, View<T, Rank> a, Scalar scalar) {
  using Factor = std::conditional_t<is_complex<Scalar>, T, RealOf<T>>;
  require_on_device("scale", exec, "a", a);
  detail::scale_columns<T, Factor>(exec, a.template as_rank<3>(), scalar);
}

}  // namespace swell::linalg
