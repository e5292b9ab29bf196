// A guess at the second derivatives of the energy, from the bonds alone.
#pragma once

#include <valarray>
#include <vector>

#include "crystal/crystal.hpp"

namespace swell {

/// The Cartesian displacements u of all atoms, as [atom][xyz], followed by the amplitudes of some
/// strains D; or the derivatives with respect to those. An atom moves to (r + u)(1 + D).
using Coordinates = std::valarray<double>;

/// Springs along the bonds and across the angles between them. A strain stretches the same springs,
/// which gives the elastic constants and their coupling to the atoms, also for a slab or a
/// molecular crystal.
class ModelHessian {
 public:
  /// `radii` are the covalent radii of the species. Fixed coordinates couple to no others.
  ModelHessian(const Crystal& crystal, const std::vector<double>& radii,
               const std::vector<Int3>& movable, const std::vector<Mat3>& strains);

  Coordinates times(const Coordinates& x) const;
  Coordinates solve(Coordinates b) const;

 private:
  Index size_;
  std::vector<double> matrix_;
  std::vector<double> cholesky_factor_;
};

}  // namespace swell
