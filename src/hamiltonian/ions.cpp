#include "hamiltonian/ions.hpp"

#include <utility>

#include "core/parallel.hpp"

namespace swell {
namespace {

/// No Miller index of a sphere exceeds half the length of the grid that holds it.
int largest_index(const Basis& basis) {
  const Int3 shape = basis.dense().shape();
  return std::max({shape.x, shape.y, shape.z}) / 2;
}

Array<Complex<double>, 3> phase_factors(const Executor& exec, VectorView<const Atom> atoms,
                                        int reach) {
  Array<Complex<double>, 3> result{exec, {2 * reach + 1, 3, atoms.size()}};
  const auto factors = result.view();
  parallel_for(exec, result.extents(), [=] SWELL_KERNEL(Index i, Index axis, Index atom) {
    const double x = atoms[atom].position[axis];
    factors(i, axis, atom) = cis(-2 * pi * static_cast<double>(i - reach) * (x - std::rint(x)));
  });
  return result;
}

void sum_phases(const Grid& grid, Phases phases, VectorView<const int> atoms,
                VectorView<Complex<double>> sums) {
  const auto miller = grid.g_vectors().miller;
  parallel_for(grid.executor(), grid.n_g(), [=] SWELL_KERNEL(Index g) {
    Complex<double> sum{0};
    for (Index i = 0; i < atoms.size(); ++i) sum += phases(miller[g], atoms[i]);
    sums[g] = sum;
  });
}

}  // namespace

Ions::Ions(const Basis& basis, std::vector<Atom> atoms, const std::vector<Species>& species)
    : atoms_{std::move(atoms)},
      species_{species},
      members_(species.size()),
      device_atoms_{to_device(basis.executor(), atoms_)},
      reach_{largest_index(basis)},
      phase_factors_{phase_factors(basis.executor(), device_atoms_.view(), reach_)},
      structure_factors_{basis.executor(), {basis.dense().n_g(), n_species()}} {
  for (int atom = 0; atom < size(); ++atom) members_[atoms_[atom].species].push_back(atom);
  for (int s = 0; s < n_species(); ++s) {
    device_members_.push_back(to_device(basis.executor(), members_[s]));
    sum_phases(basis.dense(), phases(), members_on_device(s), structure_factors_.view()[s]);
  }
}

}  // namespace swell
