// Anderson's acceleration of the SCF, J. ACM 12, 547 (1965).
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "hamiltonian/kohn_sham.hpp"
#include "scf/screening.hpp"

namespace swell {

class Mixer {
 public:
  /// The steps that it remembers.
  static constexpr Index depth = 16;

  /// How much of a step to take, and how many of the last steps to trust.
  struct Caution {
    double damping = 1;
    Index memory = depth;
  };

  Mixer(const KohnSham& problem, const Density& like);

  /// pw.x's estimate of the error in the energy, with Δ = output − input:
  ///   (Ω/2) [Σ_{G≠0} 4π |Δρ|² / G² + Σ_G |Δm|² / π] + Σ_{atom,σ} (U/2) tr Δn².
  double estimate_error(const Density& in, const Density& out) const;

  /// Finds the combination of the steps so far with the least such error, and moves on from there
  /// along the preconditioned residual.
  Density next(const Density& in, const Density& out, const Screening& screening, Caution caution);

  /// The steps that it holds, and the input and output of each, oldest first.
  Index size() const { return std::min(n_steps_, depth); }
  std::pair<Density, Density> recall(Index step, const Density& like) const;
  /// Adds a step without moving on, as a restart does for those of a checkpoint.
  void remember(const Density& in, const Density& out);

 private:
  /// The Σ c_i = 1 that minimise the error of Σ c_i r_i, by slot.
  std::vector<double> best_combination(Index memory) const;

  /// The vector of which each rank has filled in its own part.
  void put_together(VectorView<double> whole) const;
  template <class T>
  VectorView<T> own_part(VectorView<T> whole) const {
    return whole.slice(0, own_.first, own_.count);
  }

  const Basis& basis_;
  /// Each rank remembers an equal part of every step. Vectors are padded to suit.
  Range own_;
  /// Densities are handled as vectors of real numbers, in which the error is Σ metric·Δ².
  Array<double> metric_;
  /// Step n lies in slot n mod depth.
  Array<double, 2> inputs_;
  Array<double, 2> residuals_;
  /// ⟨r_i|metric|r_j⟩, by slot.
  std::vector<double> gram_;
  Index n_steps_ = 0;
};

}  // namespace swell
