// The energy functional of one arrangement of atoms.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "basis/symmetrizer.hpp"
#include "hamiltonian/augmentation_charges.hpp"
#include "hamiltonian/long_range.hpp"
#include "hamiltonian/projectors.hpp"
#include "hamiltonian/site_symmetrizer.hpp"
#include "hamiltonian/term.hpp"
#include "xc/functional.hpp"

namespace swell {

class Hubbard;

class KohnSham {
 public:
  KohnSham(const Basis& basis, const std::vector<Atom>& atoms, const std::vector<Species>& species,
           const Symmetry& symmetry, const Functional& functional, const LongRange& long_range);

  const Basis& basis() const { return basis_; }
  const Ions& ions() const { return ions_; }
  const Projectors& projectors() const { return projectors_; }
  const AugmentationCharges& augmentation() const { return augmentation_; }
  /// Null without DFT+U.
  const Hubbard* hubbard() const { return hubbard_; }

  const std::vector<std::unique_ptr<Term>>& terms() const { return terms_; }
  /// Those of the terms that make up the potential.
  const std::vector<const DensityTerm*>& density_terms() const { return density_terms_; }

  /// Of orbitals with weights(band, block) electrons each: augmented and symmetrised.
  Density density(ConstOrbitalView psi, MatrixView<const double> weights) const;

 private:
  void add(std::unique_ptr<DensityTerm> term);
  void add_long_range_terms(const LongRange& long_range);

  const Basis& basis_;
  Ions ions_;
  Projectors projectors_;
  AugmentationCharges augmentation_;
  Symmetrizer symmetrizer_;
  Vec3 spin_axis_;
  std::optional<SiteSymmetrizer> site_symmetrizer_;
  std::vector<std::unique_ptr<Term>> terms_;
  std::vector<const DensityTerm*> density_terms_;
  const Hubbard* hubbard_ = nullptr;
};

}  // namespace swell
