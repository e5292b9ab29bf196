#include "hamiltonian/ewald.hpp"

#include "core/parallel.hpp"
#include "hamiltonian/hartree.hpp"
#include "hamiltonian/pair_sum.hpp"
#include "hamiltonian/superposition.hpp"

namespace swell {
namespace {

/// Both sums are cut where their terms have fallen to exp(−range²), which is 2e-14.
constexpr double range = 5.6;

FormFactors gaussians(const Basis& basis, VectorView<const double> valence, double alpha) {
  const auto G = basis.dense().g_vectors();
  FormFactors result{basis.executor(), {G.size(), valence.size()}};
  const auto f = result.view();
  parallel_for(basis.executor(), f.extents(), [=] SWELL_KERNEL(Index g, Index s) {
    const auto q = Dual<1>::variable(norm(G[g]), 0);
    f(g, s) = valence[s] * exp(q * q / (-8 * alpha));
  });
  return result;
}

struct ScreenedCharges {
  VectorView<const double> valence;
  double alpha;

  SWELL_INLINE PairEnergy operator()(int a, int b, double r2) const {
    const double r = std::sqrt(r2);
    const double ZZ = valence[a] * valence[b];
    const double u = std::erfc(std::sqrt(alpha) * r) / r;
    return {ZZ * u, -ZZ * (u + 2 * std::sqrt(alpha / pi) * std::exp(-alpha * r2)) / r2};
  }
};

}  // namespace

IonicEnergy ewald_energy(const Basis& basis, const Ions& ions) {
  const Grid& grid = basis.dense();
  const double alpha = square(std::max(basis.reach(), 1.0) / (2 * range));
  std::vector<double> Z(ions.n_species());
  for (int s = 0; s < ions.n_species(); ++s) Z[s] = ions.pseudo(s).valence;
  const Array<double> valence = to_device(basis.executor(), Z);
  IonicEnergy sum =
      sum_over_pairs(basis, ions, range / std::sqrt(alpha), ScreenedCharges{valence.view(), alpha});

  const Superposition clouds{basis, ions, gaussians(basis, valence.view(), alpha)};
  const ReciprocalField charge = clouds.field();
  const ReciprocalField potential = coulomb_potential(grid, charge.view()[0]);
  sum.energy += grid.integrate_product(potential.view()[0], charge.view()[0]) / 2;
  sum.forces += clouds.forces(potential.view()[0]);
  sum.strain_derivative += coulomb_strain_derivative(grid, charge.view()[0]) +
                           clouds.strain_derivative(potential.view()[0]);

  double total_charge = 0;
  for (const Atom& atom : ions.atoms()) {
    sum.energy -= std::sqrt(alpha / pi) * square(Z[atom.species]);
    total_charge += Z[atom.species];
  }
  const double background = -pi * square(total_charge) / (2 * alpha * basis.volume());
  sum.energy += background;
  sum.strain_derivative -= background * identity3();
  return sum;
}

}  // namespace swell
