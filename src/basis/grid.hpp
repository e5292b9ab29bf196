// Real periodic fields, such as densities and potentials: f(r) = Σ_G f(G) exp(iG·r).
#pragma once

#include "core/array.hpp"
#include "core/complex.hpp"
#include "core/vec3.hpp"
#include "linalg/fft.hpp"

namespace swell {

/// (point, component)
using RealField = Array<double, 2>;
/// (G, component)
using ReciprocalField = Array<Complex<double>, 2>;

/// The G-vectors of fields, for kernels. G = 0 comes first.
struct GVectors {
  VectorView<const Int3> miller;
  VectorView<const Vec3> cartesian;

  SWELL_INLINE Index size() const { return miller.size(); }
  SWELL_INLINE Vec3 operator[](Index g) const { return cartesian[g]; }
  SWELL_INLINE double length2(Index g) const { return dot(cartesian[g], cartesian[g]); }
  /// In a sum over the whole sphere, a G with m₁ > 0 stands for −G too.
  SWELL_INLINE double weight(Index g) const { return miller[g].x > 0 ? 2 : 1; }

  GVectors slice(Index first, Index count) const {
    return {miller.slice(0, first, count), cartesian.slice(0, first, count)};
  }
};

/// Where a real-to-complex FFT keeps the coefficient of m, for m₁ ≥ 0.
SWELL_INLINE Index spectrum_index(Int3 shape, Int3 m) {
  const Index y = m.y < 0 ? m.y + shape.y : m.y;
  const Index z = m.z < 0 ? m.z + shape.z : m.z;
  return m.x + (shape.x / 2 + 1) * (y + shape.y * z);
}

/// The same field on a smaller or a larger sphere, of n_g vectors.
ReciprocalField resized(const Executor& exec, MatrixView<const Complex<double>> field, Index n_g);

/// Points in the cell, with a sphere of G-vectors that they resolve.
class Grid {
 public:
  Grid(const Executor& exec, double volume, Int3 shape, GVectors g_vectors);

  const Executor& executor() const { return exec_; }
  double volume() const { return volume_; }
  Int3 shape() const { return shape_; }
  Index n_points() const { return Index{shape_.x} * shape_.y * shape_.z; }
  /// The volume that one point stands for.
  double dv() const { return volume_ / static_cast<double>(n_points()); }
  const GVectors& g_vectors() const { return g_vectors_; }
  Index n_g() const { return g_vectors_.size(); }

  /// Coefficients beyond this grid's sphere are ignored, and missing ones are zero.
  RealField to_real(MatrixView<const Complex<double>> coefficients) const;
  /// Truncates to the sphere.
  ReciprocalField to_reciprocal(MatrixView<const double> values) const;
  /// The coefficients laid out by spectrum_index.
  ReciprocalField to_spectrum(MatrixView<const Complex<double>> coefficients) const;

  /// ∫ f g
  double integrate_product(VectorView<const Complex<double>> f,
                           VectorView<const Complex<double>> g) const;
  double integrate_product(VectorView<const double> f, VectorView<const double> g) const;
  /// ∫ |f|, of a scalar or a vector.
  double integrate_absolute(MatrixView<const Complex<double>> f) const;
  /// ∫ f
  double integrate(VectorView<const Complex<double>> f) const;

 private:
  Executor exec_;
  double volume_;
  Int3 shape_;
  GVectors g_vectors_;
  linalg::RealFft<double> fft_;
};

}  // namespace swell
