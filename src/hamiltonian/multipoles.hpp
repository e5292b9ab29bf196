// Products of two functions on an atom, by angular momentum:
//   Σ_ij ρ_ij f_ij(r) Y_i Y_j = Σ_{(ij)LM} c_{(ij)LM} f_ij(r) Y_LM,   c = Σ ⟨Y_i Y_j|Y_LM⟩ ρ_ij.
// A *channel* is a pair of radial projectors with an L, and a *function* is a channel with an M.
#pragma once

#include <vector>

#include "hamiltonian/projectors.hpp"

namespace swell {

/// Of one ultrasoft or PAW species. A *column* is one of its atoms in one spin, atoms fastest.
class Multipoles {
 public:
  Multipoles(const Basis& basis, const Projectors& projectors, int species,
             const Pseudopotential& pseudo, const Augmentation& augmentation);

  int species() const { return species_; }
  /// Those of even L come first.
  const std::vector<const AugmentationChannel*>& channels() const { return channels_; }
  /// Q^L_ij Y_LM; their `radial` is the channel.
  const AtomicShapes& shapes() const { return shapes_; }
  Index size() const { return shapes_.size(); }

  /// The functions with even (0) or odd (1) L, along an axis of a matrix.
  template <class T>
  MatrixView<T> of_parity(int parity, int axis, MatrixView<T> matrix) const {
    return parity == 0 ? matrix.slice(axis, 0, n_even_)
                       : matrix.slice(axis, n_even_, size() - n_even_);
  }

  /// c(function, column)
  Array<double, 2> coefficients(const SiteMatrices& occupancies) const;
  /// Adds ∂E/∂ρ_ij to the couplings, given ∂E/∂c.
  void add_couplings(MatrixView<const double> derivatives, SiteMatrices& couplings) const;

 private:
  const Projectors& projectors_;
  int species_;
  std::vector<const AugmentationChannel*> channels_;
  AtomicShapes shapes_;
  Index n_even_;
  /// ∂c/∂ρ_ij, as a batch of one.
  Array<double, 3> gaunt_;
};

}  // namespace swell
