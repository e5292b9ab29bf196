// Eigenvalues and eigenvectors of batches of real symmetric tridiagonal matrices.
#pragma once

#include "linalg/checks.hpp"
#include "linalg/status.hpp"

namespace swell::linalg {

/// Real is float or double. Make a single matrix with {d.as_rank<2>(), e.as_rank<2>()}.
template <class Real>
struct Tridiagonal {
  /// (n, batch)
  MatrixView<const Real> diagonal;
  /// (n − 1, batch)
  MatrixView<const Real> off_diagonal;

  Index order() const { return diagonal.extent(0); }
  Index batch() const { return diagonal.extent(1); }
};

/// An eigenvalue is refined until it is known to within the largest of `absolute`, `of_norm` ‖T‖,
/// its own rounding error and ε² ‖T‖. The default resolves the small eigenvalues of a graded
/// matrix.
struct Tolerance {
  double absolute = 0;
  double of_norm = 0;
};

/// Every eigenvalue of matrix b lies in [bounds(0, b), bounds(1, b)]; NaN if it is not finite.
template <class Real>
void gerschgorin_bounds(const Executor& exec, Tridiagonal<Real> matrices, MatrixView<Real> bounds);

/// counts(j, b) is the number of eigenvalues of matrix b that are ≤ shifts(j, b), or not_finite.
template <class Real>
void sturm_counts(const Executor& exec, Tridiagonal<Real> matrices,
                  MatrixView<const Like<Real>> shifts, MatrixView<int> counts);

/// Fills `values`, (m, batch), with the eigenvalues number first, …, first + m − 1, counted from 0
/// in ascending order. first = 0 and m = n give them all.
template <class Real>
void bisect(const Executor& exec, Tridiagonal<Real> matrices, Index first, MatrixView<Real> values,
            VectorView<int> status, Tolerance tolerance = {});

/// found[b] is the number of eigenvalues of matrix b in (lower, upper]. `values`, (m, batch), gets
/// the lowest m of them, and NaN where there are fewer.
template <class Real>
void bisect_interval(const Executor& exec, Tridiagonal<Real> matrices, Like<Real> lower,
                     Like<Real> upper, MatrixView<Real> values, VectorView<int> found,
                     VectorView<int> status, Tolerance tolerance = {});

/// Orthonormal eigenvectors, (n, m, batch), for ascending eigenvalues, (m, batch), that were found
/// with the same tolerance. A repeated eigenvalue is listed once for each vector wanted.
template <class Real>
void inverse_iteration(const Executor& exec, Tridiagonal<Real> matrices,
                       MatrixView<const Like<Real>> values, BatchView<Real> vectors,
                       VectorView<int> status, Tolerance tolerance = {});

}  // namespace swell::linalg
