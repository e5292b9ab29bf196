// The atoms, as the terms of the Hamiltonian need them.
#pragma once

#include <vector>

#include "basis/basis.hpp"
#include "crystal/crystal.hpp"
#include "pseudo/species.hpp"

namespace swell {

/// exp(−iG·τ), for kernels, as a product of one tabulated factor per axis.
struct Phases {
  /// (m + reach, axis, atom)
  BatchView<const Complex<double>> factors;
  int reach;

  SWELL_INLINE Complex<double> operator()(Int3 m, Index atom) const {
    return factors(m.x + reach, 0, atom) * factors(m.y + reach, 1, atom) *
           factors(m.z + reach, 2, atom);
  }
};

/// One Cartesian vector per atom.
using Forces = std::vector<Vec3>;

class Ions {
 public:
  Ions(const Basis& basis, std::vector<Atom> atoms, const std::vector<Species>& species);
  Ions(const Ions&) = delete;
  Ions& operator=(const Ions&) = delete;

  Index size() const { return std::ssize(atoms_); }
  const std::vector<Atom>& atoms() const { return atoms_; }
  VectorView<const Atom> atoms_on_device() const { return device_atoms_.view(); }

  int n_species() const { return static_cast<int>(species_.size()); }
  const Species& species(int s) const { return species_[s]; }
  const Pseudopotential& pseudo(int s) const { return species_[s].pseudo; }
  const std::vector<int>& members(int s) const { return members_[s]; }
  VectorView<const int> members_on_device(int s) const { return device_members_[s].view(); }

  Phases phases() const { return {phase_factors_.view(), reach_}; }
  /// Σ_a exp(−iG·τ_a) over the atoms of a species, as (G, species).
  MatrixView<const Complex<double>> structure_factors() const { return structure_factors_.view(); }

 private:
  std::vector<Atom> atoms_;
  const std::vector<Species>& species_;
  std::vector<std::vector<int>> members_;
  Array<Atom> device_atoms_;
  std::vector<Array<int>> device_members_;
  int reach_;
  Array<Complex<double>, 3> phase_factors_;
  ReciprocalField structure_factors_;
};

}  // namespace swell
