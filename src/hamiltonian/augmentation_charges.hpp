// The charge that ultrasoft and PAW orbitals leave out (Vanderbilt, Phys. Rev. B 41, 7892 (1990)):
//   n̂(r) = Σ_a Σ_ij ρ^a_ij Q_ij(r − τ_a),   Q_ij = Σ_LM ⟨Y_i Y_j|Y_LM⟩ Q^L_ij(r) Y_LM.
//
// The occupancies ρ_ij are first turned into the coefficients of the functions Q^L_ij Y_LM, which
// leaves real GEMMs over the atoms of a species, in chunks of G.
#pragma once

#include <vector>

#include "hamiltonian/multipoles.hpp"

namespace swell {

class AugmentationCharges {
 public:
  AugmentationCharges(const Basis& basis, const Ions& ions, const Projectors& projectors);

  // The ranks share out the G-vectors. All but add_screening give this rank's share of their sum.

  /// Adds n̂ to density(G, spin).
  void add_density(const SiteMatrices& occupancies, MatrixView<Complex<double>> density) const;
  /// Adds ∫ V Q_ij to the couplings, for V(G, spin).
  void add_screening(MatrixView<const Complex<double>> V, SiteMatrices& couplings) const;
  /// Adds −∂/∂τ ∫ V n̂, at fixed V and occupancies.
  void add_forces(MatrixView<const Complex<double>> V, const SiteMatrices& occupancies,
                  Forces& forces) const;
  /// ∂/∂ε of the same.
  Mat3 strain_derivative(MatrixView<const Complex<double>> V,
                         const SiteMatrices& occupancies) const;

  const std::vector<Multipoles>& multipoles() const { return multipoles_; }

 private:
  const Basis& basis_;
  const Ions& ions_;
  std::vector<Multipoles> multipoles_;
};

/// The memory that a chunk of G-vectors, or of PAW spheres, may take.
inline double augmentation_workspace_bytes(Memory memory) {
  return memory == Memory::gpu ? 512e6 : 24e6;
}

}  // namespace swell
