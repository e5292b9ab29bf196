#pragma once

#include <vector>

#include "hamiltonian/hubbard_projectors.hpp"
#include "hamiltonian/site_symmetrizer.hpp"
#include "hamiltonian/term.hpp"

namespace swell {

/// E = Σ_{atom,σ} (U/2) tr(n − n²),   n_mm′ = Σ_n f_n ⟨ψ_n|p_m⟩⟨p_m′|ψ_n⟩ for one spin.
/// Dudarev, Botton, Savrasov, Humphreys and Sutton, Phys. Rev. B 57, 1505 (1998).
///
/// Density::hubbard holds N, which is n with spin and 2n without.
class Hubbard final : public DensityTerm {
 public:
  /// Whether any atom has a Hubbard shell.
  static bool acts_on(const Ions& ions);

  Hubbard(const Basis& basis, const Ions& ions, const Projectors& beta, const Symmetry& symmetry);

  std::string name() const override { return "hubbard"; }
  /// V = U (½ − n)
  double add_potential(const Density& rho, Potential& total) const override;
  void add_forces(const State& state, Forces& forces) const override;
  Mat3 strain_derivative(const State& state) const override;

  /// N, symmetrised.
  SiteMatrices occupancies(ConstOrbitalView psi, MatrixView<const double> weights) const;
  /// N of the free atoms: the same for all m, with the majority spin filled first.
  SiteMatrices atomic_occupancies() const;
  /// −½ ∂²E/∂N² of each element, by which an error in N counts.
  SiteMatrices stiffness() const;

  /// Adds Σ |p_m⟩ V_mm′ ⟨p_m′|ψ⟩.
  template <class Real>
  void apply(MatrixView<const double> V, Batch batch, ConstOrbitalViewOf<Real> psi,
             OrbitalViewOf<Real> h_psi) const;

 private:
  /// V ⟨p|ψ⟩
  template <class T>
  Array<T, 3> coupled_projections(MatrixView<const double> V, Batch batch,
                                  ConstOrbitalViewOf<RealOf<T>> psi) const;
  void for_each_gradient(const State& state, const HubbardProjectors::GradientSink& sink) const;

  const Ions& ions_;
  HubbardProjectors projectors_;
  SiteSymmetrizer symmetrizer_;
};

}  // namespace swell
