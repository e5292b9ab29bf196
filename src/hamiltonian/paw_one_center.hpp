#pragma once

#include <vector>

#include "hamiltonian/paw_tables.hpp"
#include "hamiltonian/term.hpp"
#include "xc/functional.hpp"

namespace swell {

/// For each PAW atom, the true density within its sphere takes the place of the smooth one:
///   E = E_H[n¹] + E_xc[n¹ + n_c] − E_H[ñ¹ + n̂] − E_xc[ñ¹ + n̂ + ñ_c].
/// Kresse and Joubert, Phys. Rev. B 59, 1758 (1999).
///
/// It depends on the occupancies alone, so its forces and stress arise through D_ij in
/// NonlocalPseudopotential.
class PawOneCenter final : public DensityTerm {
 public:
  /// Of all augmented species; the ultrasoft ones are passed over.
  PawOneCenter(const Basis& basis, const Ions& ions, const std::vector<Multipoles>& multipoles,
               Functional functional);

  bool has_atoms() const { return !species_.empty(); }
  std::string name() const override { return "paw_one_center"; }
  double add_potential(const Density& rho, Potential& total) const override;

 private:
  struct PawSpecies {
    const Multipoles* multipoles;
    PawTables tables;
  };

  Functional functional_;
  /// Of noncollinear moments: see local_frame. Unlike the grid, the spheres always have one.
  Vec3 axis_;
  std::vector<PawSpecies> species_;
};

}  // namespace swell
