// H = −½∇² + V(r) + Σ D_ij |β_i⟩⟨β_j| + V_Hubbard   and   S = 1 + Σ q_ij |β_i⟩⟨β_j|.
#pragma once

#include <tuple>
#include <vector>

#include "hamiltonian/kohn_sham.hpp"

namespace swell {

/// The Hamiltonian of a density.
class Hamiltonian {
 public:
  Hamiltonian(const KohnSham& problem, const Density& rho);

  const KohnSham& problem() const { return problem_; }
  const Basis& basis() const { return problem_.basis(); }
  /// V(G, spin)
  MatrixView<const Complex<double>> potential() const { return potential_.view(); }
  MatrixView<const double> couplings() const { return couplings_.view(); }
  MatrixView<const double> hubbard() const { return hubbard_.view(); }

  /// Added to the sum of the eigenvalues, this gives the energy of Harris and Foulkes.
  double double_counting() const { return double_counting_; }

 private:
  friend class BatchHamiltonian;

  const KohnSham& problem_;
  ReciprocalField potential_;
  SiteMatrices couplings_;
  SiteMatrices hubbard_;
  std::tuple<linalg::SphereFft<double>::Multiplier, linalg::SphereFft<float>::Multiplier> local_;
  double double_counting_ = 0;
};

/// H and S on the orbitals of a batch. It holds the batch's projectors, if they fit.
class BatchHamiltonian {
 public:
  BatchHamiltonian(const Hamiltonian& H, Batch batch);

  const Basis& basis() const { return H_.basis(); }
  Batch batch() const { return batch_; }
  bool has_overlap() const { return projectors_.has_overlap(); }

  /// Writes Hψ, and Sψ if there is an overlap; otherwise `s_psi` is left alone.
  template <class Real>
  void apply(ConstOrbitalViewOf<Real> psi, OrbitalViewOf<Real> h_psi,
             OrbitalViewOf<Real> s_psi) const;
  /// Writes Sψ if there is an overlap.
  void apply_overlap(ConstOrbitalView psi, OrbitalView s_psi) const;
  /// ⟨ψ_i|S|ψ_j⟩
  template <class T>
  Array<T, 3> overlap_matrix(ConstOrbitalView psi) const;

  /// Frees the projectors, which are built again when they are next needed.
  void drop_projectors() const { beta_ = {}; }

 private:
  /// Calls use(chunk, β) for each chunk.
  template <class Real, class Use>
  void for_each_chunk(Use use) const;
  /// Adds the non-local part to `h_psi`, unless that is empty, and writes Sψ.
  template <class Real>
  void apply_projectors(ConstOrbitalViewOf<Real> psi, OrbitalViewOf<Real> h_psi,
                        OrbitalViewOf<Real> s_psi) const;

  const Hamiltonian& H_;
  const Projectors& projectors_;
  Batch batch_;
  std::vector<AtomicFunctions::Chunk> chunks_;
  /// Built on first use, and kept if there is only one chunk.
  mutable std::tuple<OrbitalsOf<double>, OrbitalsOf<float>> beta_;
};

}  // namespace swell
