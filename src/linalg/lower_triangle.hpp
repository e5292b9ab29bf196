// The lower triangle of a matrix, held by a team that factorises it.
#pragma once

#include "linalg/scalar_math.hpp"
#include "linalg/squad.hpp"

namespace swell::linalg::detail {

/// Columns packed into scratch memory. If they do not all fit, the first ones, which a
/// factorisation is done with soonest, stay in the matrix.
template <class T>
class LowerTriangle {
 public:
  /// The number of last columns that fit into `bytes`.
  static int columns_that_fit(Index n, std::size_t bytes) {
    int columns = 0;
    while (columns < n && bytes_for(columns + 1) <= bytes) ++columns;
    return columns;
  }
  static std::size_t bytes_for(int columns) { return sizeof(T) * (columns * (columns + 1) / 2); }

  SWELL_KERNEL LowerTriangle(MatrixView<T> matrix, T* scratch, int packed_columns)
      : matrix_{matrix},
        scratch_{scratch},
        n_{static_cast<int>(matrix.extent(0))},
        first_packed_{n_ - packed_columns} {}

  /// Column j, of which the elements i ≥ j exist.
  SWELL_KERNEL T* column(int j) const { return j < first_packed_ ? in_matrix(j) : in_scratch(j); }

  SWELL_KERNEL int first_packed() const { return first_packed_; }
  SWELL_KERNEL T* in_matrix(int j) const { return matrix_[j].data(); }
  SWELL_KERNEL T* in_scratch(int j) const {
    const int length = n_ - j;
    return scratch_ + (length * (length - 1) / 2 - j);
  }

  /// Calls body(column j), compiled for each kind of memory so that the GPU addresses it directly.
  template <class Body>
  SWELL_KERNEL void with_column(int j, Body body) const {
    if (j < first_packed_) {
      body(in_matrix(j));
    } else {
      body(in_scratch(j));
    }
  }

  /// Reads a Hermitian matrix, and returns the magnitude of its largest element.
  SWELL_KERNEL RealOf<T> load(Team team) const {
    using Real = RealOf<T>;
    Real largest = 0;
    for_each_squad<8>(team, 0, n_, [&](int j, Squad<8> squad) {
      largest = squad.fold(j, n_, largest, [&](Real so_far, int i) {
        const T element = i == j ? T{real(matrix_(i, j))} : matrix_(i, j);
        column(j)[i] = element;
        return std::max(so_far, magnitude(element));
      });
    });
    return team.combine(largest, [](Real a, Real b) { return a > b ? a : b; });
  }

 private:
  MatrixView<T> matrix_;
  T* scratch_;
  int n_;
  int first_packed_;
};

}  // namespace swell::linalg::detail
