// The total energy is a list of terms. Each owns its potential, its forces and its stress.
#pragma once

#include <string>

#include "hamiltonian/ions.hpp"
#include "wavefunction/orbitals.hpp"

namespace swell {

/// One real symmetric matrix per atom and spin, between that atom's projectors: (element, spin).
/// Projectors::site says where each lies.
///
/// With noncollinear moments, "spin" here and in all fields runs over the four coefficients of
/// 1, σ_x, σ_y and σ_z: a density is (ρ, m) and a potential is (V, B).
using SiteMatrices = Array<double, 2>;

struct Density {
  /// The total density and, with spin, the magnetization ρ↑ − ρ↓; on the dense sphere.
  ReciprocalField field;
  /// Σ_n f_n ⟨ψ_n|β_i⟩⟨β_j|ψ_n⟩. Empty if all potentials are norm-conserving.
  SiteMatrices occupancies;
  /// The same for the projectors of DFT+U, if there are any.
  SiteMatrices hubbard;

  VectorView<const Complex<double>> total() const { return field.view()[0]; }
};

/// The derivative of an energy with respect to a Density.
struct Potential {
  /// (point of Basis::dense_share, spin)
  RealField local;
  /// Multiplies the occupancies, and is empty if they are.
  SiteMatrices couplings;
  /// Likewise for Density::hubbard.
  SiteMatrices hubbard;

  static Potential zero(const Basis& basis, const Density& like);
  /// Adds one field to the potential of each spin.
  void add_to_all_spins(VectorView<const double> field);
};

/// Orbitals, with the Hamiltonian that they solve and the density that they give.
struct State {
  ConstOrbitalView psi;
  /// The electrons in each band, its k-point's weight included.
  MatrixView<const double> weights;
  MatrixView<const double> eigenvalues;
  const Density& rho;
  /// The Hamiltonian's local potential as (G, spin), and its D_ij.
  MatrixView<const Complex<double>> potential;
  MatrixView<const double> couplings;
  /// Its Hubbard potential.
  MatrixView<const double> hubbard;
};

class Term {
 public:
  virtual ~Term() = default;

  virtual std::string name() const = 0;
  virtual double energy(const State& state) const = 0;
  /// Adds −∂E/∂τ.
  virtual void add_forces(const State& /*state*/, Forces& /*forces*/) const {}
  /// ∂E/∂ε, at fixed Miller indices and coefficients of the orbitals.
  virtual Mat3 strain_derivative(const State& /*state*/) const { return {}; }
};

/// A term that depends on the orbitals through their density alone.
class DensityTerm : public Term {
 public:
  explicit DensityTerm(const Basis& basis) : basis_{basis} {}

  /// Adds δE/δρ, and returns E.
  virtual double add_potential(const Density& rho, Potential& total) const = 0;

  double energy(const State& state) const final {
    Potential unused = Potential::zero(basis_, state.rho);
    return add_potential(state.rho, unused);
  }

 protected:
  const Basis& basis() const { return basis_; }

 private:
  const Basis& basis_;
};

inline void operator+=(Forces& total, const Forces& more) {
  for (std::size_t atom = 0; atom < total.size(); ++atom) total[atom] += more[atom];
}

/// ∫ Σ_σ V_σ ρ_σ + Σ D_ij ρ_ij, with the local potential as (G, spin).
double integrate_product(const Basis& basis, MatrixView<const Complex<double>> local,
                         MatrixView<const double> couplings, const Density& rho);

/// (ρ↑, ρ↓) → (ρ, m). Without collinear spin there is nothing to do.
void to_total_and_magnetization(ReciprocalField& field);

/// The mean of a field over its spins.
ReciprocalField spin_average(const Executor& exec, MatrixView<const Complex<double>> field);

}  // namespace swell
