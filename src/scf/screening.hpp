// A model of how the electrons screen, to precondition the SCF.
//
// The Newton step for the density solves (1 − χ₀v) δρ = ρ_out − ρ_in, with v = 4π/G². Here
//   −χ₀ δV = D δV − D ∫ D δV / ∫ D  +  K S K δV.
// D(r) is the local density of states at the Fermi level (Herbst and Levitt, J. Phys.: Condens.
// Matter 33, 085503 (2021)), which stops charge from sloshing in metals of any length. The last
// term is the polarisation of bound electrons: S(r) is a constant within matter and zero in vacuum,
// and K² = G² / (G² + G₀²) keeps the dielectric constant finite.
#pragma once

#include "basis/grid.hpp"

namespace swell {

class Screening {
 public:
  /// `grid` holds the waves that are long enough to be screened. The fields are in reciprocal
  /// space, on its sphere or a larger one; an insulator's `fermi_density` is empty.
  Screening(const Grid& grid, MatrixView<const Complex<double>> density,
            MatrixView<const Complex<double>> fermi_density);

  /// Replaces a residual by δρ.
  void precondition(VectorView<Complex<double>> residual) const;

 private:
  const Grid* grid_;
  /// S, and D in a metal.
  RealField response_;
};

}  // namespace swell
