#pragma once

#include "hamiltonian/superposition.hpp"
#include "hamiltonian/term.hpp"

namespace swell {

/// Electrons in the local pseudopotential of the ions: E = ∫ V ρ, with
///   V(G) = (1/Ω) Σ_a v_a(|G|) exp(−iG·τ_a),
/// where v_a(0) is the finite, non-Coulomb part.
class LocalPseudopotential final : public DensityTerm {
 public:
  LocalPseudopotential(const Basis& basis, const Ions& ions);

  std::string name() const override { return "local"; }
  double add_potential(const Density& rho, Potential& total) const override;
  void add_forces(const State& state, Forces& forces) const override;
  Mat3 strain_derivative(const State& state) const override;

 private:
  Superposition ions_;
  ReciprocalField coefficients_;
  RealField values_;
};

}  // namespace swell
