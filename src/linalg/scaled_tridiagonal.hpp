// Tridiagonal matrices scaled by a power of two, so that no recurrence overflows.
#pragma once

#include "core/array.hpp"
#include "linalg/scalar_math.hpp"
#include "linalg/tridiagonal.hpp"

namespace swell::linalg::detail {

template <class Real>
struct alignas(2 * sizeof(Real)) TridiagonalRow {
  Real diagonal;
  /// To the row before; 0 in the first row.
  Real coupling;
};

template <class Real>
struct TridiagonalSummary {
  /// Scaled = scale × original.
  Real scale;
  /// Gerschgorin's bounds, scaled.
  Real lower;
  Real upper;
  bool finite;

  SWELL_INLINE Real norm() const { return std::max(-lower, upper); }

  /// The scaled width to which eigenvalues near zero are resolved.
  SWELL_INLINE Real resolution(Tolerance tolerance) const {
    const double asked = std::max(tolerance.absolute * scale, tolerance.of_norm * norm());
    return static_cast<Real>(std::clamp<double>(asked, square(Real{epsilon<Real>}), 16));
  }
};

/// The largest element of each is near 1. A matrix that is not finite becomes zero.
template <class Real>
struct ScaledTridiagonal {
  /// (n, batch)
  Array<TridiagonalRow<Real>, 2> rows;
  Array<TridiagonalSummary<Real>> summaries;
};

/// Checks the matrices as arguments of `function`, and scales them.
template <class Real>
ScaledTridiagonal<Real> scaled(const char* function, const Executor& exec,
                               Tridiagonal<Real> matrices);

inline void require_valid(const char* function, Tolerance tolerance) {
  require(function, tolerance.absolute >= 0 && tolerance.of_norm >= 0,
          "a tolerance must be zero or positive");
}

}  // namespace swell::linalg::detail
