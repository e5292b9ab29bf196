#pragma once

#include "hamiltonian/augmentation_charges.hpp"
#include "hamiltonian/projectors.hpp"
#include "hamiltonian/term.hpp"

namespace swell {

/// E = Σ_n f_n Σ_ij D⁰_ij ⟨ψ_n|β_i⟩⟨β_j|ψ_n⟩
///
/// Its forces and stress hold all that moves with the projectors. With augmentation that is also
/// the occupancies, the charges Q and the constraint ⟨ψ|S|ψ⟩ = 1, so they differentiate
///   Σ_n f_n Σ_ij (D_ij − ε_n q_ij) ⟨ψ_n|β_i⟩⟨β_j|ψ_n⟩,   D_ij = D⁰_ij + ∫ V Q_ij + D^PAW_ij.
/// Laasonen, Pasquarello, Car, Lee and Vanderbilt, Phys. Rev. B 47, 10142 (1993).
class NonlocalPseudopotential final : public Term {
 public:
  NonlocalPseudopotential(const Basis& basis, const Projectors& projectors,
                          const AugmentationCharges& augmentation)
      : basis_{basis}, projectors_{projectors}, augmentation_{augmentation} {}

  std::string name() const override { return "nonlocal"; }
  double energy(const State& state) const override;
  void add_forces(const State& state, Forces& forces) const override;
  Mat3 strain_derivative(const State& state) const override;

 private:
  /// Calls use(batch, chunk, w), with w such that dE = Re Σ_i ⟨dβ_i|w_i⟩.
  template <class Use>
  void for_each_gradient(const State& state, Use use) const;

  const Basis& basis_;
  const Projectors& projectors_;
  const AugmentationCharges& augmentation_;
};

}  // namespace swell
