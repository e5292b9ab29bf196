// A sum of spherical functions on the atoms: F(G) = (1/Ω) Σ_a f_a(|G|) exp(−iG·τ_a).
// The local potential, the core charge, the atomic density and Ewald's Gaussians are such sums.
#pragma once

#include <vector>

#include "core/dual.hpp"
#include "hamiltonian/ions.hpp"

namespace swell {

/// f(|G|) with its derivative, as (G, species).
using FormFactors = Array<Dual<1>, 2>;

/// Interpolated from one of the tables of pseudo/form_factors.hpp.
FormFactors form_factors(const Basis& basis, const Ions& ions,
                         std::vector<double> (*table)(const Pseudopotential&, Index));

class Superposition {
 public:
  Superposition(const Basis& basis, const Ions& ions, FormFactors form_factors)
      : grid_{basis.dense()},
        ranks_{basis.ranks()},
        ions_{ions},
        form_factors_{std::move(form_factors)} {}

  /// F(G), optionally with each species' function scaled.
  ReciprocalField field() const { return field(std::vector<double>(ions_.n_species(), 1)); }
  ReciprocalField field(const std::vector<double>& scales) const;

  /// −∂/∂τ_a ∫ u F = −Σ_G G f_a(|G|) Im[u*(G) exp(−iG·τ_a)]
  Forces forces(VectorView<const Complex<double>> u) const;

  /// ∂/∂ε ∫ u F at fixed u(G). Strain leaves G·τ unchanged, so only f(|G|) varies:
  /// −Σ_G Σ_a f′_a(|G|) Re[u*(G) exp(−iG·τ_a)] G⊗G / |G|.
  Mat3 strain_derivative(VectorView<const Complex<double>> u) const;

 private:
  const Grid& grid_;
  const Ranks& ranks_;
  const Ions& ions_;
  FormFactors form_factors_;
};

}  // namespace swell
