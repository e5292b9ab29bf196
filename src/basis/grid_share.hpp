// One rank's share of the points of a grid: a run of whole planes of the third axis.
#pragma once

#include "basis/grid.hpp"
#include "core/communicator.hpp"

namespace swell {

/// Values are those at this rank's points, of which it may have none. Coefficients are whole, and
/// alike on all ranks. Every rank must make the same calls; one on its own has the whole grid.
class GridShare {
 public:
  GridShare(const Grid& grid, Communicator ranks);

  Index n_points() const { return planes_.count * points_per_plane(); }
  /// The number of the first of them in the whole grid.
  Index first_point() const { return planes_.first * points_per_plane(); }

  /// Takes coefficients on the grid's sphere.
  RealField to_real(MatrixView<const Complex<double>> coefficients) const;
  /// Truncates to the sphere.
  ReciprocalField to_reciprocal(MatrixView<const double> values) const;
  /// The values at all points of the grid.
  RealField gathered(RealField values) const;

  /// ∇f, with components (x, y, z) for each component of f.
  RealField gradient(MatrixView<const Complex<double>> f) const;
  /// ∇·h within the sphere, for h laid out like a gradient.
  RealField divergence(MatrixView<const double> h) const;

  /// The integral over the cell, from each rank's sum over its points.
  template <class T>
  T integral(T sum) const {
    return grid_.dv() * ranks_.total(sum);
  }

 private:
  Index points_per_plane() const { return Index{grid_.shape().x} * grid_.shape().y; }
  /// Those of this rank's sticks, and zeros for the others. They are all that to_real reads.
  ReciprocalField own_coefficients(MatrixView<const double> values) const;

  const Grid& grid_;
  Communicator ranks_;
  /// A *stick* is a line along the third axis of the spectrum. A rank transforms its own sticks,
  /// and its own planes. The last ranks have fewer than these most.
  Index most_planes_;
  Index most_sticks_;
  Range planes_;
  Range sticks_;
  linalg::ComplexFft<double> along_sticks_;
  linalg::RealFft<double> within_planes_;
};

}  // namespace swell
