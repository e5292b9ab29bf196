#pragma once

#include "basis/grid.hpp"
#include "crystal/symmetry.hpp"

namespace swell {

/// Averages scalar fields over a space group.
class Symmetrizer {
 public:
  Symmetrizer(const Grid& grid, const Symmetry& group);

  /// f(G) ← (1/N) Σ_{R,t} f(RᵀG) exp(−iG·t), for each component.
  void symmetrize(MatrixView<Complex<double>> field) const;

  struct Operation {
    IntMat3 on_miller;
    Vec3 translation;
  };

 private:
  const Grid& grid_;
  Array<Operation> operations_;
};

}  // namespace swell
