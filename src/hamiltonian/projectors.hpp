// The projectors β of all atoms, and the matrices that act between those of one atom.
#pragma once

#include <vector>

#include "hamiltonian/atomic_functions.hpp"
#include "hamiltonian/term.hpp"

namespace swell {

class Projectors {
 public:
  /// Where one atom's projectors lie, and its size × size block of a SiteMatrices.
  struct Site {
    int first;
    int size;
    int first_element;
  };
  struct Projector {
    int atom;
    int l;
    int lm;
    /// Spinors feel it through F = scalar + spin_orbit L·σ, which projects on its j.
    double scalar = 1;
    double spin_orbit = 0;
  };
  /// A row of a SiteMatrices couples these two projectors.
  struct Element {
    int i;
    int j;
  };
  /// The three tables, for kernels.
  struct Layout {
    VectorView<const Site> sites;
    VectorView<const Projector> projectors;
    VectorView<const Element> elements;
  };

  Projectors(const Basis& basis, const Ions& ions);
  /// Of other functions than the pseudopotentials' β, with neither D_ij nor q_ij.
  Projectors(const Basis& basis, const Ions& ions, std::vector<AtomicShapes> of_species);

  /// i⟨Y_a|L|Y_b⟩, which is real; empty without spin-orbit coupling.
  MatrixView<const Vec3> angular_momentum() const { return angular_momentum_.view(); }
  const AtomicFunctions& functions() const { return functions_; }
  const Site& site(Index atom) const { return sites_[atom]; }
  Index n_elements() const { return elements_.size(); }
  Layout layout() const { return {device_sites_.view(), projectors_.view(), elements_.view()}; }

  /// The blocks of a species' atoms, as (element of the block, atom, spin).
  template <class T>
  BatchView<T> of_species(int species, MatrixView<T> matrices) const {
    const std::vector<int>& atoms = ions_.members(species);
    const Index n = square(functions_.shapes(species).size());
    return {matrices.data() + (atoms.empty() ? 0 : sites_[atoms[0]].first_element),
            {n, std::ssize(atoms), matrices.extent(1)},
            {1, n, matrices.stride(1)},
            matrices.memory()};
  }

  /// The pseudopotentials' own D_ij, once for each spin.
  const SiteMatrices& bare_couplings() const { return bare_couplings_; }
  /// Whether S = 1 + Σ q_ij |β_i⟩⟨β_j| differs from 1.
  bool has_overlap() const { return overlap_charges_.size() > 0; }
  const SiteMatrices& overlap_charges() const { return overlap_charges_; }

  /// Σ_j M_ij p_j, for the projections p(projector, band, block) on a chunk. For spinors these
  /// are the projections of their components, and M stands between two F.
  template <class T>
  Array<T, 3> couple(MatrixView<const double> matrices, Batch batch,
                     const AtomicFunctions::Chunk& chunk, BatchView<const T> projections) const;

  /// Σ_n weight_n ⟨ψ_n|β_i⟩⟨β_j|ψ_n⟩, before any symmetrisation. If given, `stored` stands for
  /// all the β of all blocks.
  SiteMatrices occupancies(ConstOrbitalView psi, MatrixView<const double> weights,
                           ConstOrbitalView stored = {}) const;

 private:
  const Basis& basis_;
  const Ions& ions_;
  AtomicFunctions functions_;
  std::vector<Site> sites_;
  Array<Site> device_sites_;
  Array<Projector> projectors_;
  Array<Element> elements_;
  SiteMatrices bare_couplings_;
  SiteMatrices overlap_charges_;
  Array<Vec3, 2> angular_momentum_;
};

/// The projections of `components`, with one column for each band.
template <class T>
BatchView<T> by_band(const Basis& basis, BatchView<T> projections) {
  const Index n = basis.waves().n_components();
  return projections.reshaped(projections.extent(0) * n, projections.extent(1) / n,
                              projections.extent(2));
}

}  // namespace swell
