#pragma once

#include "hamiltonian/term.hpp"

namespace swell {

/// E = Σ_n f_n Σ_G ½|k+G|² |c_n(G)|²
class Kinetic final : public Term {
 public:
  explicit Kinetic(const Basis& basis) : basis_{basis} {}

  std::string name() const override { return "kinetic"; }
  double energy(const State& state) const override;
  Mat3 strain_derivative(const State& state) const override;

 private:
  const Basis& basis_;
};

/// out = ½|k+G|² ψ
template <class Real>
void apply_kinetic(const Basis& basis, Batch batch, ConstOrbitalViewOf<Real> psi,
                   OrbitalViewOf<Real> out);

}  // namespace swell
