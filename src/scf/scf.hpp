// The self-consistent field.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "scf/calculation.hpp"
#include "scf/eigensolver.hpp"
#include "scf/occupations.hpp"
#include "scf/results.hpp"

namespace swell {

/// Where the loop ended.
struct ScfSolution {
  bool converged = false;
  std::vector<ScfStep> history;
  Density rho_in;
  /// Of rho_in.
  std::unique_ptr<Hamiltonian> H;
  Bands bands;
  /// On the host, as [block][band].
  std::vector<double> eigenvalues;
  /// Of the eigensolver's last pass.
  std::vector<double> gains;
  Occupations occupations;
  /// occupations.weights, on the device.
  BandValues weights;
  Density rho_out;

  State state() const {
    return {bands.psi.view(), weights.view(), bands.eigenvalues.view(),
            rho_out,          H->potential(), H->couplings()};
  }
};

/// `go_on` sees the history after each step, and can end the loop by returning false.
ScfSolution solve_scf(const KohnSham& problem, const Calculation& calculation,
                      const std::function<bool(const std::vector<ScfStep>&)>& go_on);

/// The loop lets empty bands lag, as the density does not need them. This converges them, in the
/// last Hamiltonian and as far as the calculation asks.
void converge_empty_bands(ScfSolution& solution, const Calculation& calculation);

}  // namespace swell
