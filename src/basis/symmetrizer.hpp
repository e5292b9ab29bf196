#pragma once

#include "basis/grid.hpp"
#include "crystal/symmetry.hpp"

namespace swell {

/// Averages densities over a space group.
class Symmetrizer {
 public:
  Symmetrizer(const Grid& grid, const Lattice& lattice, const Symmetry& group);

  /// f(G) ← (1/N) Σ_{R,t} f(RᵀG) exp(−iG·t), for each component. Of four components,
  /// the last three are a magnetization, which turns with the operation.
  void symmetrize(MatrixView<Complex<double>> field) const;

  struct Operation {
    IntMat3 on_miller;
    Vec3 translation;
    Mat3 on_moments;
  };

 private:
  const Grid& grid_;
  Array<Operation> operations_;
};

}  // namespace swell
