// Transforms between a sphere of plane waves and a grid, fused with the work done on the grid:
//   ψ(r) = Σ_G c(G) exp(iG·r).
// docs/linalg-fft.md describes the method.
#pragma once

#include <memory>
#include <vector>

#include "core/array.hpp"
#include "core/complex.hpp"
#include "core/vec3.hpp"

namespace swell::linalg {

/// A grid at least `minimum` long on each axis on which the transforms are fastest.
Int3 fast_grid(Int3 minimum);

/// The axes of the grid by which sort_sphere orders, the least significant first.
Int3 sphere_axes(Int3 grid);

/// Puts a sphere's (signed) Miller indices into the order in which SphereFft wants them.
void sort_sphere(Int3 grid, std::vector<Int3>& miller);

/// For real functions a sphere lists one of each pair ±G, and G = 0: those for which this is true.
bool in_half_sphere(Int3 grid, Int3 miller);

/// An upper estimate of the transient memory of one call of multiply or add_density.
double sphere_fft_workspace_bytes(Memory memory, Int3 grid);

namespace sphere {
template <class Real>
class Transform;
}

/// Works on coefficients ψ(plane wave, band, b), where batch entry b lies on sphere
/// first_sphere + b. Rows beyond a sphere's size are neither read nor written. Grid points are
/// numbered i + n₁(j + n₂k). Several host threads may call multiply at once.
///
/// Any grid is allowed. The fast kernels serve those from fast_grid, if no sphere spans more than
/// half of an axis, which is also the condition for products to be free of aliasing.
template <class Real>
class SphereFft {
 public:
  /// Real fields on the grid, in the kernels' own order.
  struct Multiplier {
    Array<Real, 2> values;
  };

  /// Each sphere must be in the order of sort_sphere. With `real_functions` the coefficients are
  /// √2 c(G) on the half sphere and the real c(0), so that real dot products are inner products.
  /// Bands 2i and 2i + 1 then share a transform, so each is accurate relative to the larger.
  SphereFft(const Executor& exec, Int3 grid, const std::vector<std::vector<Int3>>& spheres,
            bool real_functions);
  SphereFft(SphereFft&& other) noexcept;
  SphereFft& operator=(SphereFft&& other) noexcept;
  ~SphereFft();

  /// `fields` is (point, field).
  Multiplier prepare(MatrixView<const double> fields) const;

  /// out(G, band, b) += (Vψ)(G), where V is field number field_of_sphere[first_sphere + b].
  void multiply(const Multiplier& fields, VectorView<const int> field_of_sphere, Index first_sphere,
                BatchView<const Complex<Real>> psi, BatchView<Complex<Real>> out) const;

  /// density(r, field_of_sphere[first_sphere + b]) += weights(band, b) |ψ(r)|², for all bands and
  /// b. Weights may be negative, and bands of zero weight are skipped.
  void add_density(VectorView<const int> field_of_sphere, Index first_sphere,
                   BatchView<const Complex<Real>> psi, MatrixView<const double> weights,
                   MatrixView<double> density) const;

 private:
  /// Returns the size of the batch's largest sphere.
  Index check_batch(const char* function, VectorView<const int> field_of_sphere, Index first_sphere,
                    BatchView<const Complex<Real>> psi) const;

  Executor exec_;
  Index points_;
  std::vector<Index> sphere_sizes_;
  std::unique_ptr<const sphere::Transform<Real>> transform_;
};

}  // namespace swell::linalg
