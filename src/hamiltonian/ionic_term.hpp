// Energies of the ions alone, which are known before the electrons are.
#pragma once

#include <string>
#include <utility>

#include "hamiltonian/term.hpp"

namespace swell {

struct IonicEnergy {
  double energy = 0;
  Forces forces;
  Mat3 strain_derivative{};
};

class IonicTerm : public DensityTerm {
 public:
  IonicTerm(const Basis& basis, std::string name, IonicEnergy value)
      : DensityTerm{basis}, name_{std::move(name)}, value_{std::move(value)} {}

  std::string name() const override { return name_; }
  double add_potential(const Density& /*rho*/, Potential& /*total*/) const override {
    return value_.energy;
  }
  void add_forces(const State& /*state*/, Forces& forces) const override {
    forces += value_.forces;
  }
  Mat3 strain_derivative(const State& /*state*/) const override { return value_.strain_derivative; }

 private:
  std::string name_;
  IonicEnergy value_;
};

}  // namespace swell
