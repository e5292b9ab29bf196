#include "hamiltonian/hartree.hpp"

#include "core/parallel.hpp"

namespace swell {

ReciprocalField coulomb_potential(const Grid& grid, VectorView<const Complex<double>> charge) {
  ReciprocalField result{grid.executor(), {grid.n_g(), 1}};
  const auto V = result.view()[0];
  const auto G = grid.g_vectors();
  parallel_for(grid.executor(), G.size(), [=] SWELL_KERNEL(Index g) {
    V[g] = (g == 0 ? 0 : 4 * pi / G.length2(g)) * charge[g];
  });
  return result;
}

/// ∂E/∂ε = (Ω/2) Σ_{G≠0} (4π |ρ(G)|² / G²) (2 G⊗G / G² − 1)
Mat3 coulomb_strain_derivative(const Grid& grid, VectorView<const Complex<double>> charge) {
  const auto G = grid.g_vectors();
  return grid.volume() / 2 * sum_over<Mat3>(grid.executor(), G.size(), [=] SWELL_KERNEL(Index g) {
           if (g == 0) return Mat3{};
           const double energy = G.weight(g) * 4 * pi * abs2(charge[g]) / G.length2(g);
           return energy * (2 / G.length2(g) * outer(G[g], G[g]) - identity3());
         });
}

double Hartree::add_potential(const Density& rho, Potential& total) const {
  const Grid& grid = basis().dense();
  const ReciprocalField V = coulomb_potential(grid, rho.total());
  total.add_to_all_spins(basis().dense_share().to_real(V.view()).view()[0]);
  return grid.integrate_product(V.view()[0], rho.total()) / 2;
}

Mat3 Hartree::strain_derivative(const State& state) const {
  return coulomb_strain_derivative(basis().dense(), state.rho.total());
}

}  // namespace swell
