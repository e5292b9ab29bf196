// Reference arithmetic for the tests of the dense kernels, in complex double precision.
#pragma once

#include <algorithm>
#include <limits>
#include <random>
#include <vector>

#include "core/array.hpp"
#include "core/complex.hpp"

namespace swell::test::dense {

using Number = Complex<double>;

template <class T>
inline constexpr double epsilon = std::numeric_limits<RealOf<T>>::epsilon();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The bound on residuals and on the loss of orthogonality.
template <class T>
double allowed(Index n) {
  return 50 * static_cast<double>(n) * epsilon<T>;
}

struct Matrix {
  Index rows = 0;
  Index columns = 0;
  std::vector<Number> elements;

  Matrix(Index m, Index n) : rows{m}, columns{n}, elements(m * n, Number{0}) {}
  Number& operator()(Index i, Index j) { return elements[i + j * rows]; }
  Number operator()(Index i, Index j) const { return elements[i + j * rows]; }
};

template <class Element>
Matrix tabulate(Index rows, Index columns, Element element) {
  Matrix a{rows, columns};
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i < rows; ++i) a(i, j) = element(i, j);
  }
  return a;
}

inline Matrix diagonal(const std::vector<double>& d) {
  const auto n = static_cast<Index>(d.size());
  return tabulate(n, n, [&](Index i, Index j) { return i == j ? d[i] : 0; });
}

inline Matrix identity(Index n) { return diagonal(std::vector<double>(n, 1)); }

inline Matrix adjoint(const Matrix& a) {
  return tabulate(a.columns, a.rows, [&](Index i, Index j) { return conj(a(j, i)); });
}

inline Matrix operator*(double s, Matrix a) {
  for (Number& z : a.elements) z *= s;
  return a;
}

inline Matrix operator+(Matrix a, const Matrix& b) {
  for (std::size_t i = 0; i < a.elements.size(); ++i) a.elements[i] += b.elements[i];
  return a;
}

inline Matrix operator-(const Matrix& a, const Matrix& b) { return a + -1.0 * b; }

inline Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix c{a.rows, b.columns};
  for (Index j = 0; j < c.columns; ++j) {
    for (Index k = 0; k < a.columns; ++k) {
      for (Index i = 0; i < c.rows; ++i) c(i, j) += a(i, k) * b(k, j);
    }
  }
  return c;
}

/// The largest column sum; infinite if there is a NaN.
inline double norm(const Matrix& a) {
  double largest = 0;
  for (Index j = 0; j < a.columns; ++j) {
    double sum = 0;
    for (Index i = 0; i < a.rows; ++i) sum += std::hypot(a(i, j).re, a(i, j).im);
    largest = std::isnan(sum) ? infinity : std::max(largest, sum);
  }
  return largest;
}

/// Uniform elements, real if T is.
template <class T>
Matrix random_matrix(Index rows, Index columns, unsigned seed) {
  std::mt19937 engine{seed};
  std::uniform_real_distribution<double> uniform{-1, 1};
  return tabulate(rows, columns, [&](Index, Index) {
    return Number{uniform(engine), is_complex<T> ? uniform(engine) : 0};
  });
}

/// A product of three reflections.
template <class T>
Matrix random_unitary(Index n, unsigned seed) {
  Matrix q = identity(n);
  for (unsigned k = 0; k < 3 && n > 0; ++k) {
    const Matrix v = random_matrix<T>(n, 1, 3 * seed + k);
    q = q - 2 / (adjoint(v) * v)(0, 0).re * ((q * v) * adjoint(v));
  }
  return q;
}

/// Matrices of T on a device, with a gap of NaN after each column and each matrix.
template <class T>
class Batch {
 public:
  Batch(const Executor& exec, const std::vector<Matrix>& matrices)
      : rows_{matrices[0].rows}, columns_{matrices[0].columns} {
    const Extents<3> padded{rows_ + 3, columns_ + 1, static_cast<Index>(matrices.size())};
    std::vector<T> elements(padded[0] * padded[1] * padded[2], T(nan));
    const BatchView<T> view{elements.data(), padded, Memory::host};
    for (Index b = 0; b < padded[2]; ++b) {
      for (Index k = 0; k < rows_ * columns_; ++k) {
        view(k % rows_, k / rows_, b) = narrow(matrices[b].elements[k]);
      }
    }
    array_ = to_device<3>(exec, elements, padded);
  }
  Batch(const Executor& exec, Index rows, Index columns, std::size_t count)
      : Batch{exec, std::vector<Matrix>(count, nan * Matrix{rows, columns})} {}

  BatchView<T> view() { return array_.view().slice(0, 0, rows_).slice(1, 0, columns_); }

  /// Of a batch of single columns: (row, batch).
  MatrixView<T> columns() {
    return {array_.data(), {rows_, array_.extent(2)}, {1, view().stride(2)}, view().memory()};
  }

  std::vector<Matrix> read() const {
    const std::vector<T> elements = to_host(array_);
    const BatchView<const T> view{elements.data(), array_.extents(), Memory::host};
    std::vector<Matrix> matrices;
    for (Index b = 0; b < view.extent(2); ++b) {
      matrices.push_back(tabulate(rows_, columns_, [&](Index i, Index j) {
        return Number{real(view(i, j, b)), imag(view(i, j, b))};
      }));
    }
    return matrices;
  }

 private:
  static T narrow(Number z) {
    if constexpr (is_complex<T>) {
      return T{z};
    } else {
      return static_cast<T>(z.re);
    }
  }

  Index rows_;
  Index columns_;
  Array<T, 3> array_;
};

/// Statuses that no call has written yet.
inline Array<int> fresh_status(const Executor& exec, std::size_t count) {
  return to_device(exec, std::vector<int>(count, -99));
}

/// NaN above the diagonal, where nothing may be read.
inline std::vector<Matrix> lower_only(std::vector<Matrix> matrices) {
  for (Matrix& a : matrices) {
    a = tabulate(a.rows, a.rows, [&](Index i, Index j) { return i < j ? Number{nan} : a(i, j); });
  }
  return matrices;
}

inline std::vector<double> real_parts(const Matrix& column) {
  std::vector<double> values;
  for (const Number z : column.elements) values.push_back(z.re);
  return values;
}

/// Calls check(T{}) for the four scalar types.
template <class Check>
void for_each_scalar(Check check) {
  check(float{});
  check(double{});
  check(Complex<float>{});
  check(Complex<double>{});
}

}  // namespace swell::test::dense
