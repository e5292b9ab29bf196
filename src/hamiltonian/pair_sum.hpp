// Sums over pairs of atoms and their periodic images. Only KERNELS files include this.
#pragma once

#include "core/parallel.hpp"
#include "hamiltonian/ionic_term.hpp"

namespace swell {

/// u(r) and u′(r)/r
struct PairEnergy {
  double value;
  double slope_over_r;
};

/// One atom's part of the sum.
struct PairSum {
  double energy;
  Vec3 force;
  Mat3 strain_derivative;

  SWELL_INLINE PairSum operator+(const PairSum& other) const {
    return {energy + other.energy, force + other.force,
            strain_derivative + other.strain_derivative};
  }
};

/// E = ½ Σ′ u(r) over all pairs within `radius`. pair(species, species, r²) gives a PairEnergy.
template <class Pair>
IonicEnergy sum_over_pairs(const Basis& basis, const Ions& ions, double radius, Pair pair) {
  const Mat3 to_cartesian = transpose(basis.lattice().vectors);
  Int3 cells{};
  for (int axis = 0; axis < 3; ++axis) {
    cells[axis] =
        static_cast<int>(std::lround(radius * norm(basis.lattice().reciprocal()[axis]) / (2 * pi)));
  }
  const auto atoms = ions.atoms_on_device();
  // A row is the images of one atom along a₃.
  const Index n_rows = ions.size() * (2 * cells.x + 1) * (2 * cells.y + 1);
  Array<PairSum> sums{basis.executor(), {ions.size()}};
  sum_each(basis.executor(), n_rows, sums.view(), [=] SWELL_KERNEL(Index row, Index atom) {
    const Atom a = atoms[atom];
    const Atom b = atoms[row % atoms.size()];
    const int cell = static_cast<int>(row / atoms.size());
    const int i = cell % (2 * cells.x + 1) - cells.x;
    const int j = cell / (2 * cells.x + 1) - cells.y;
    Vec3 nearest = a.position - b.position;
    nearest -= {std::rint(nearest.x), std::rint(nearest.y), std::rint(nearest.z)};
    PairSum sum{};
    for (int k = -cells.z; k <= cells.z; ++k) {
      const Vec3 d = to_cartesian * (nearest + to_real(Int3{i, j, k}));
      if (dot(d, d) == 0 || dot(d, d) > square(radius)) continue;
      const PairEnergy u = pair(a.species, b.species, dot(d, d));
      sum = sum + PairSum{u.value / 2, -u.slope_over_r * d, u.slope_over_r / 2 * outer(d, d)};
    }
    return sum;
  });

  IonicEnergy total;
  for (const PairSum& sum : to_host(sums)) {
    total.energy += sum.energy;
    total.forces.push_back(sum.force);
    total.strain_derivative += sum.strain_derivative;
  }
  return total;
}

}  // namespace swell
