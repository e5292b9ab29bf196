// What a calculation adds to, or takes from, the periodic Kohn-Sham energy at long range.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace swell {

/// Grimme, J. Comput. Chem. 27, 1787 (2006).
struct GrimmeD2 {
  /// s₆
  double scale = 0;
  /// Of the sum over pairs.
  double range = 0;
  /// Per species.
  std::vector<double> c6;
  std::vector<double> radii;
};

/// Grimme, Antony, Ehrlich and Krieg, J. Chem. Phys. 132, 154104 (2010).
struct GrimmeD3 {
  enum class Damping { zero, becke_johnson, modified_zero, modified_becke_johnson };

  Damping damping = Damping::zero;
  bool three_body = true;
  /// As s-dftd3 names it.
  std::string functional;
  /// Per species.
  std::vector<int> atomic_numbers;
};

/// A uniform field along one reciprocal lattice vector, made periodic by a steep fall.
struct Sawtooth {
  int axis = 0;
  /// Where the fall starts, and its width, in the lattice coordinate of that axis.
  double maximum = 0;
  double fall = 0;
  double field = 0;
  /// Adds the field that cancels that of the slab's periodic images.
  bool cancels_dipole = false;
};

/// Martyna and Tuckerman, J. Chem. Phys. 110, 2810 (1999).
struct MartynaTuckerman {
  /// erf(√α r)/r is the part of 1/r that reaches the images.
  double alpha = 0;
};

/// Makov and Payne, Phys. Rev. B 51, 4014 (1995). An estimate made after the SCF, not a term.
struct MakovPayne {
  double madelung = 0;
  /// The side of the conventional cube.
  double side = 0;
};

struct LongRange {
  /// For people and for comparing runs: all settings of the dispersion, and all that change the
  /// electrostatic potential.
  std::string dispersion_name = "none";
  std::string electrostatics_name = "periodic";

  std::optional<GrimmeD2> d2;
  std::optional<GrimmeD3> d3;
  std::optional<Sawtooth> sawtooth;
  std::optional<MartynaTuckerman> martyna_tuckerman;
  std::optional<MakovPayne> makov_payne;
  /// The Coulomb interaction ends at half the cell's height, along z.
  bool is_isolated_layer = false;
};

}  // namespace swell
