// The lowest eigenpairs of Hψ = εSψ, approached one pass at a time.
#pragma once

#include <vector>

#include "scf/corrections.hpp"

namespace swell {

struct Bands {
  /// S-orthonormal.
  Orbitals psi;
  BandValues eigenvalues;
};

struct EigensolverPass {
  /// How far each band's energy fell, as [spin][k][band]; an estimate of its error beforehand.
  std::vector<double> gains;
  /// Of H, per band.
  double applications = 0;
};

/// Corrects every band by a few conjugate-gradient steps, then solves one n × n eigenproblem in
/// the span of the corrected bands. `tolerances`, as [spin][k][band], are gains not worth a step;
/// a batch whose tolerances are all infinite is left alone.
EigensolverPass improve_bands(const Hamiltonian& H, Bands& bands,
                              const std::vector<double>& tolerances, Effort effort = {});

/// Rayleigh-Ritz: writes the lowest eigenpairs within the span of independent trial functions.
void solve_in_span(const BatchHamiltonian& H, ConstOrbitalView trial, OrbitalView psi,
                   MatrixView<double> eigenvalues);

}  // namespace swell
