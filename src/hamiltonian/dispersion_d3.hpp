#pragma once

#include <future>

#include "hamiltonian/ionic_term.hpp"
#include "hamiltonian/long_range.hpp"

namespace swell {

/// Throws InputError, without a location, if this build lacks s-dftd3 or that lacks the parameters.
void require_d3(const GrimmeD3& d3);

/// The s-dftd3 library computes this on the host; beside a GPU, while the SCF proceeds. It is no
/// DensityTerm, so that the SCF's steps need not wait for it, and their energies leave it out.
class DispersionD3 final : public Term {
 public:
  DispersionD3(const Basis& basis, const Ions& ions, const GrimmeD3& d3);

  std::string name() const override { return "dispersion"; }
  double energy(const State& /*state*/) const override { return value_.get().energy; }
  void add_forces(const State& /*state*/, Forces& forces) const override {
    forces += value_.get().forces;
  }
  Mat3 strain_derivative(const State& /*state*/) const override {
    return value_.get().strain_derivative;
  }

 private:
  std::shared_future<IonicEnergy> value_;
};

}  // namespace swell

/// All that libswell_d3.so exports. That module alone links s-dftd3, and is loaded when first used,
/// so that other runs neither wait for its dependencies nor get them in place of the system's.
/// For a crystal without atoms it only looks up the parameters.
extern "C" void swell_d3(const swell::GrimmeD3& d3, const swell::Crystal& crystal,
                         swell::IonicEnergy& result);
