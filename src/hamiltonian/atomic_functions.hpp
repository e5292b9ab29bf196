// A family of functions on every atom, such as the projectors or the atomic orbitals, in the
// orbitals' plane waves:
//   β_{a,i}(q) = Ω^(−1/2) (−i)^l f_i(q) Y_lm(q̂) exp(−iG·τ_a),  q = k + G.
// The factor exp(−ik·τ_a) is left out: it is common to an atom's functions, so it cancels.
#pragma once

#include <vector>

#include "basis/atomic_shapes.hpp"
#include "basis/radial_table.hpp"
#include "hamiltonian/ions.hpp"
#include "wavefunction/orbitals.hpp"

namespace swell {

/// For each species, the shapes of one list of radial functions, such as its projectors.
/// tables(pseudo, n_q) gives their transforms.
template <class Radial, class Tables>
std::vector<AtomicShapes> shapes_of(const Basis& basis, const Ions& ions,
                                    std::vector<Radial> Pseudopotential::*list, Tables tables) {
  std::vector<AtomicShapes> shapes;
  for (int s = 0; s < ions.n_species(); ++s) {
    std::vector<int> l;
    for (const Radial& radial : ions.pseudo(s).*list) l.push_back(radial.l);
    shapes.emplace_back(basis.executor(), l,
                        tables(ions.pseudo(s), table_length(basis.waves().reach())));
  }
  return shapes;
}

/// Functions are numbered by species, then by atom, then as in AtomicShapes.
class AtomicFunctions {
 public:
  /// Consecutive atoms of one species; `first` is the place of their functions within the chunk.
  struct Run {
    int species;
    Index first_member;
    Index n_atoms;
    Index first;
  };
  /// The functions first, …, first + size − 1, which make up whole atoms.
  struct Chunk {
    Index first = 0;
    Index size = 0;
    std::vector<Run> runs;
  };

  AtomicFunctions(const Basis& basis, const Ions& ions, std::vector<AtomicShapes> of_species);

  Index size() const;
  const AtomicShapes& shapes(int species) const { return shapes_[species]; }
  /// All the functions, in pieces of at most so many atoms.
  std::vector<Chunk> chunks(Index atoms_per_chunk) const;

  /// Fills out(G, function, block).
  template <class Real>
  void evaluate(Batch batch, const Chunk& chunk, OrbitalViewOf<Real> out) const;
  template <class Real = double>
  OrbitalsOf<Real> evaluate(Batch batch, const Chunk& chunk) const {
    OrbitalsOf<Real> values{basis_.executor(), {basis_.waves().length(), chunk.size, batch.count}};
    evaluate(batch, chunk, values.view());
    return values;
  }

  /// Adds −∂/∂τ of Re Σ_i ⟨β_i|w_i⟩, at fixed w.
  void add_forces(Batch batch, const Chunk& chunk, ConstOrbitalView w, Forces& forces) const;
  /// ∂/∂ε of the same.
  Mat3 strain_derivative(Batch batch, const Chunk& chunk, ConstOrbitalView w) const;

 private:
  const Basis& basis_;
  const Ions& ions_;
  std::vector<AtomicShapes> shapes_;
};

}  // namespace swell
