#include "hamiltonian/local_pseudopotential.hpp"

#include "core/parallel.hpp"
#include "pseudo/form_factors.hpp"

namespace swell {
namespace {

/// The tabulated short-range part, plus the transform of −Z erf(r)/r.
FormFactors local_form_factors(const Basis& basis, const Ions& ions) {
  FormFactors result = form_factors(basis, ions, short_range_potential_table);
  const auto G = basis.dense().g_vectors();
  for (int s = 0; s < ions.n_species(); ++s) {
    const auto v = result.view()[s];
    const double Z = ions.pseudo(s).valence;
    const double average = potential_average(ions.pseudo(s));
    parallel_for(basis.executor(), G.size(), [=] SWELL_KERNEL(Index g) {
      const auto q = Dual<1>::variable(norm(G[g]), 0);
      v[g] = g == 0 ? Dual<1>{average} : v[g] - 4 * pi * Z * exp(-0.25 * q * q) / (q * q);
    });
  }
  return result;
}

}  // namespace

LocalPseudopotential::LocalPseudopotential(const Basis& basis, const Ions& ions)
    : DensityTerm{basis},
      ions_{basis, ions, local_form_factors(basis, ions)},
      coefficients_{ions_.field()},
      values_{basis.dense_share().to_real(coefficients_.view())} {}

double LocalPseudopotential::add_potential(const Density& rho, Potential& total) const {
  total.add_to_all_spins(values_.view()[0]);
  return basis().dense().integrate_product(coefficients_.view()[0], rho.total());
}

void LocalPseudopotential::add_forces(const State& state, Forces& forces) const {
  forces += ions_.forces(state.rho.total());
}

/// Strain leaves Ωρ(G) unchanged, which gives −E; the rest comes from v(|G|).
Mat3 LocalPseudopotential::strain_derivative(const State& state) const {
  return ions_.strain_derivative(state.rho.total()) - energy(state) * identity3();
}

}  // namespace swell
