#include "hamiltonian/ewald.hpp"

#include "core/parallel.hpp"
#include "hamiltonian/hartree.hpp"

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

/// One atom's part of the sum over pairs.
struct PairSum {
  double energy;
  Vec3 force;
  Mat3 strain_derivative;

  SWELL_INLINE PairSum operator+(const PairSum& other) const {
    return {energy + other.energy, force + other.force,
            strain_derivative + other.strain_derivative};
  }
};

/// Of unit charges that are `d` apart.
SWELL_INLINE PairSum screened_pair(Vec3 d, double alpha) {
  const double r = norm(d);
  const double energy = std::erfc(std::sqrt(alpha) * r) / r;
  const double slope_over_r =
      -(energy + 2 * std::sqrt(alpha / pi) * std::exp(-alpha * r * r)) / (r * r);
  return {energy / 2, -slope_over_r * d, slope_over_r / 2 * outer(d, d)};
}

std::vector<PairSum> sum_over_pairs(const Basis& basis, const Ions& ions,
                                    VectorView<const double> valence, double alpha) {
  const double radius = range / std::sqrt(alpha);
  const Mat3 to_cartesian = transpose(basis.lattice().vectors);
  Int3 cells{};
  for (int axis = 0; axis < 3; ++axis) {
    cells[axis] =
        static_cast<int>(std::lround(radius * norm(basis.lattice().reciprocal()[axis]) / (2 * pi)));
  }
  const auto atoms = ions.atoms_on_device();
  Array<PairSum> sums{basis.executor(), {ions.size()}};
  sum_each(basis.executor(), ions.size(), sums.view(), [=] SWELL_KERNEL(Index b, Index a) {
    Vec3 nearest = atoms[a].position - atoms[b].position;
    nearest -= {std::rint(nearest.x), std::rint(nearest.y), std::rint(nearest.z)};
    PairSum sum{};
    for (int i = -cells.x; i <= cells.x; ++i) {
      for (int j = -cells.y; j <= cells.y; ++j) {
        for (int k = -cells.z; k <= cells.z; ++k) {
          const Vec3 d = to_cartesian * (nearest + to_real(Int3{i, j, k}));
          if (dot(d, d) > 0 && dot(d, d) < square(radius)) sum = sum + screened_pair(d, alpha);
        }
      }
    }
    const double ZZ = valence[atoms[a].species] * valence[atoms[b].species];
    return PairSum{ZZ * sum.energy, ZZ * sum.force, ZZ * sum.strain_derivative};
  });
  return to_host(sums);
}

}  // namespace

Ewald::Ewald(const Basis& basis, const Ions& ions) : DensityTerm{basis} {
  const Grid& grid = basis.dense();
  const double alpha = square(std::max(basis.reach(), 1.0) / (2 * range));
  std::vector<double> Z(ions.n_species());
  for (int s = 0; s < ions.n_species(); ++s) Z[s] = ions.pseudo(s).valence;
  const Array<double> valence = to_device(basis.executor(), Z);

  const Superposition clouds{basis, ions, gaussians(basis, valence.view(), alpha)};
  const ReciprocalField charge = clouds.field();
  const ReciprocalField potential = coulomb_potential(grid, charge.view()[0]);
  energy_ = grid.integrate_product(potential.view()[0], charge.view()[0]) / 2;
  forces_ = clouds.forces(potential.view()[0]);
  strain_derivative_ = coulomb_strain_derivative(grid, charge.view()[0]) +
                       clouds.strain_derivative(potential.view()[0]);

  const std::vector<PairSum> pairs = sum_over_pairs(basis, ions, valence.view(), alpha);
  double total_charge = 0;
  for (Index atom = 0; atom < ions.size(); ++atom) {
    const double charge_of_atom = Z[ions.atoms()[atom].species];
    energy_ += pairs[atom].energy - std::sqrt(alpha / pi) * square(charge_of_atom);
    forces_[atom] += pairs[atom].force;
    strain_derivative_ += pairs[atom].strain_derivative;
    total_charge += charge_of_atom;
  }

  const double background = -pi * square(total_charge) / (2 * alpha * basis.volume());
  energy_ += background;
  strain_derivative_ -= background * identity3();
}

}  // namespace swell
