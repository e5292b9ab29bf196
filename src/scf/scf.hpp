// The self-consistent field.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "scf/calculation.hpp"
#include "scf/eigensolver.hpp"
#include "scf/mixer.hpp"
#include "scf/occupations.hpp"
#include "scf/results.hpp"

namespace swell {

/// Where the loop starts.
struct ScfStart {
  Density rho;
  /// Need not be orthonormal, nor as many as the calculation wants; if empty, atomic orbitals.
  Orbitals psi;
  /// Roughly how wrong the energy of `rho` is; by default, as wrong as that of free atoms.
  std::optional<double> error;
  /// Of an interrupted loop that this one continues.
  std::vector<ScfStep> history;
  std::unique_ptr<Mixer> mixer;
};

/// Where the loop stands.
struct ScfSolution {
  bool converged = false;
  std::vector<ScfStep> history;
  Density rho_in;
  /// Of rho_in.
  std::unique_ptr<Hamiltonian> H;
  Bands bands;
  /// On the host, as [spin][k][band]. Such tables hold the blocks of all pools.
  std::vector<double> eigenvalues;
  /// Of the eigensolver's last pass.
  std::vector<double> gains;
  Occupations occupations;
  /// This pool's occupations.weights, on the device.
  BandValues weights;
  Density rho_out;
  /// Unless this step has converged: the input of the next, for which the mixer has taken it in.
  Density rho_next;
  std::unique_ptr<Mixer> mixer;

  State state() const {
    return {bands.psi.view(), weights.view(), bands.eigenvalues.view(), rho_out, H->potential(),
            H->couplings(),   H->hubbard()};
  }
};

/// `go_on` sees each step, and can end the loop by returning false.
ScfSolution solve_scf(const KohnSham& problem, const Calculation& calculation, ScfStart start,
                      const std::function<bool(const ScfSolution&)>& go_on);

/// The loop lets empty bands lag, as the density does not need them. This converges them, in the
/// last Hamiltonian and as far as the calculation asks.
void converge_empty_bands(ScfSolution& solution, const Calculation& calculation);

}  // namespace swell
