#pragma once

#include "hamiltonian/superposition.hpp"
#include "hamiltonian/term.hpp"

namespace swell {

/// Point ions in a neutralising background. With Gaussians ρ_g of the ions' charges,
///   E = E_Hartree[ρ_g] + ½ Σ′ Z_a Z_b erfc(√α r)/r − √(α/π) Σ Z² − π (ΣZ)² / (2αΩ).
class Ewald final : public DensityTerm {
 public:
  Ewald(const Basis& basis, const Ions& ions);

  std::string name() const override { return "ewald"; }
  double add_potential(const Density& /*rho*/, Potential& /*total*/) const override {
    return energy_;
  }
  void add_forces(const State& /*state*/, Forces& forces) const override { forces += forces_; }
  Mat3 strain_derivative(const State& /*state*/) const override { return strain_derivative_; }

 private:
  double energy_ = 0;
  Forces forces_;
  Mat3 strain_derivative_{};
};

}  // namespace swell
