// What stands behind a SphereFft: the fused kernels where they apply, or else full boxes.
#pragma once

#include <memory>
#include <vector>

#include "core/array.hpp"
#include "core/complex.hpp"
#include "linalg/sphere/layout.hpp"

namespace swell::linalg::sphere {

/// Orbitals that have been checked, with at least one band and one batch entry.
template <class Real>
struct Batch {
  Index first_sphere;
  /// One for each batch entry, on the device.
  const int* fields;
  BatchView<const Complex<Real>> psi;
};

template <class Real>
class Transform {
 public:
  virtual ~Transform() = default;

  /// Includes the 1/points of the transform back to the sphere.
  virtual Array<Real, 2> prepare(MatrixView<const double> fields) const = 0;
  virtual void multiply(MatrixView<const Real> fields, Batch<Real> batch,
                        BatchView<Complex<Real>> out) const = 0;
  virtual void add_density(Batch<Real> batch, MatrixView<const double> weights,
                           MatrixView<double> density) const = 0;
};

/// Null if the kernels do not cover this grid or these spheres.
template <class Real>
std::unique_ptr<Transform<Real>> make_fused(const Executor& exec, Int3 grid,
                                            const std::vector<Sphere>& spheres,
                                            bool real_functions);

template <class Real>
std::unique_ptr<Transform<Real>> make_full_box(const Executor& exec, Int3 grid,
                                               const std::vector<Sphere>& spheres,
                                               bool real_functions);

/// Bands go through in chunks of about this size, or one pack at a time if that is larger.
inline Index chunk_bytes(Memory memory) {
  return memory == Memory::gpu ? Index{640} << 20 : cpu_threads() * (Index{4} << 20);
}

inline Index points_of(Int3 grid) { return Index{grid.x} * grid.y * grid.z; }

}  // namespace swell::linalg::sphere
