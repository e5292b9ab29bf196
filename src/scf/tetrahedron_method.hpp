// Integrals over the occupied part of the Brillouin zone, for bands that are linear within each
// tetrahedron.
#pragma once

#include <array>
#include <vector>

#include "crystal/tetrahedra.hpp"

namespace swell {

/// One value of one band at each irreducible k-point.
using BandOverZone = std::vector<double>;

/// One band within one tetrahedron.
class LinearBand {
 public:
  LinearBand(const Tetrahedra& tetrahedra, Index tetrahedron, const BandOverZone& energies);

  double lowest() const { return energies_[0]; }
  double highest() const { return energies_[3]; }

  /// w_i = ∫ θ(level − ε) λ_i, with the barycentric coordinates λ and the zone's volume as 1.
  Corners weights(double level) const;
  /// Blöchl's correction for the curvature of the band, D(level) Σ_j (ε_j − ε_i) / 40.
  Corners correction(double level) const;
  /// Hands values at the corners back to the k-points that the corners were formed from.
  void add_to_kpoints(const Corners& values, double* of_kpoints) const;

 private:
  const Tetrahedra* tetrahedra_;
  Index tetrahedron_;
  /// In ascending order, like all Corners here; `order_` holds their places in the stencil.
  Corners energies_{};
  std::array<int, 4> order_{0, 1, 2, 3};
};

struct FermiSea {
  /// In a gap, its middle.
  double level = 0;
  /// Those of a full band sum to 1.
  std::vector<BandOverZone> weights;
};

/// Fills the bands up to the level at which they hold as much as `n_full` full ones.
FermiSea fill_bands(const Tetrahedra& tetrahedra, const std::vector<BandOverZone>& bands,
                    double n_full);

}  // namespace swell
