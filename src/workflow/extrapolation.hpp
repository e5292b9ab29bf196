// A start for the SCF of a new geometry, from the solutions at the last few.
#pragma once

#include <deque>
#include <vector>

#include "scf/scf.hpp"

namespace swell {

/// The new geometry is fitted as Σ cᵢ xᵢ with Σ cᵢ = 1, and density and orbitals get the same cᵢ.
/// Alfè, Comput. Phys. Commun. 118, 31 (1999). All geometries have the same Miller indices.
class Extrapolator {
 public:
  /// The most solutions that are used.
  static constexpr Index depth = 3;

  /// `spare_orbitals` is the number of sets for which there is memory besides the SCF's own.
  explicit Extrapolator(Index spare_orbitals) : spare_orbitals_{spare_orbitals} {}

  /// `psi` may be empty.
  void record(const KohnSham& problem, const Density& rho, Orbitals psi);
  /// Gives away orbitals, so `record` must follow. `tolerance` is that of the SCFs.
  ScfStart predict(const KohnSham& problem, double tolerance);

 private:
  struct Solution {
    Crystal crystal;
    /// What the density has beyond that of the free atoms.
    Density bonding;
    /// Orthonormal without S. Empty where memory is short, or a checkpoint had none.
    Orbitals psi;
  };

  Density predict_density(const KohnSham& problem, const std::vector<double>& weights) const;
  Orbitals predict_orbitals(const Basis& basis, const std::vector<double>& weights);

  Index spare_orbitals_;
  /// The latest first.
  std::deque<Solution> past_;
};

}  // namespace swell
