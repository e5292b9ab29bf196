#pragma once

#include "hamiltonian/term.hpp"

namespace swell {

/// V(G) = 4π ρ(G) / G². A uniform background cancels G = 0.
ReciprocalField coulomb_potential(const Grid& grid, VectorView<const Complex<double>> charge);

/// Of ½ ∫ V ρ, at fixed Ωρ(G).
Mat3 coulomb_strain_derivative(const Grid& grid, VectorView<const Complex<double>> charge);

/// The electrons' classical repulsion: E = (Ω/2) Σ_{G≠0} 4π |ρ(G)|² / G².
class Hartree final : public DensityTerm {
 public:
  using DensityTerm::DensityTerm;

  std::string name() const override { return "hartree"; }
  double add_potential(const Density& rho, Potential& total) const override;
  Mat3 strain_derivative(const State& state) const override;
};

}  // namespace swell
