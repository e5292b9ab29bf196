// The functions on which DFT+U measures its occupations:
//   p = S φ               (atomic),        φ being the Hubbard shells;
//   p = S φ O^(−1/2) P    (ortho-atomic),  φ being all orbitals of all atoms, of which P picks
//   those
//                                          shells, and O = ⟨φ|S|φ⟩.
// Timrov, Aquilante, Binci, Cococcioni and Marzari, Phys. Rev. B 102, 235159 (2020).
#pragma once

#include <functional>
#include <optional>
#include <tuple>
#include <vector>

#include "hamiltonian/projectors.hpp"

namespace swell {

class HubbardProjectors {
 public:
  /// Receives w such that dE = Re Σ_i ⟨df_i|w_i⟩, for a chunk of the functions f.
  using GradientSink = std::function<void(const AtomicFunctions& f, Batch batch,
                                          const AtomicFunctions::Chunk& chunk, ConstOrbitalView w)>;

  /// Some atom must have a Hubbard shell. S is made of `beta`.
  HubbardProjectors(const Basis& basis, const Ions& ions, const Projectors& beta);

  /// The shells φ, which number the projectors and lay out the matrices between them.
  const Projectors& shells() const { return shells_; }
  /// All of them as one chunk.
  const AtomicFunctions::Chunk& chunk() const { return chunk_; }

  template <class Real = double>
  ConstOrbitalViewOf<Real> view(Batch batch) const {
    return part_of(std::get<OrbitalsOf<Real>>(values_).view(), batch);
  }

  /// Turns the w of dE = Re Σ_i ⟨dp_i|w_i⟩ into those of φ and of the β in S.
  void propagate(Batch batch, Orbitals w, const GradientSink& sink) const;

 private:
  const AtomicFunctions& orbitals() const { return all_ ? *all_ : shells_.functions(); }
  Orbitals times_overlap(Batch batch, ConstOrbitalView f) const;
  template <class T>
  void evaluate(Batch batch, OrbitalView p) const;
  template <class T>
  void propagate(Batch batch, Orbitals w, const GradientSink& sink) const;
  template <class T>
  void propagate_overlap(Batch batch, ConstOrbitalView a, ConstOrbitalView b,
                         const GradientSink& sink) const;

  const Basis& basis_;
  const Ions& ions_;
  const Projectors& beta_;
  Projectors shells_;
  AtomicFunctions::Chunk chunk_;
  /// Present if ortho-atomic.
  std::optional<AtomicFunctions> all_;
  /// Of all blocks: they are few, and cost far more to build than the β.
  std::tuple<OrbitalsOf<double>, OrbitalsOf<float>> values_;
};

}  // namespace swell
