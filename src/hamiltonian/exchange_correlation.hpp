#pragma once

#include <optional>

#include "hamiltonian/superposition.hpp"
#include "hamiltonian/term.hpp"
#include "xc/functional.hpp"

namespace swell {

/// E = ∫ e(ρ_σ, ∇ρ_σ), summed on the dense grid. The core charge is shared between the spins.
class ExchangeCorrelation final : public DensityTerm {
 public:
  ExchangeCorrelation(const Basis& basis, const Ions& ions, Functional functional);

  std::string name() const override { return "xc"; }
  double add_potential(const Density& rho, Potential& total) const override;
  void add_forces(const State& state, Forces& forces) const override;
  Mat3 strain_derivative(const State& state) const override;

 private:
  Functional functional_;
  /// Of noncollinear moments: see local_frame.
  Vec3 axis_;
  std::optional<Superposition> cores_;
  ReciprocalField core_density_;
};

}  // namespace swell
