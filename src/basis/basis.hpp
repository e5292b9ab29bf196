// A discretization, built on a device.
#pragma once

#include <functional>
#include <vector>

#include "basis/batching.hpp"
#include "basis/discretization.hpp"
#include "basis/grid_share.hpp"
#include "basis/plane_waves.hpp"
#include "basis/spheres.hpp"

namespace swell {

class Basis {
 public:
  Basis(const Executor& exec, const Lattice& lattice, const Discretization& discretization,
        const Batching& batching)
      : Basis{exec, lattice, lattice, discretization, batching} {}
  /// The Miller indices of the `reference` lattice, in a cell that has been strained from it.
  Basis(const Executor& exec, const Lattice& lattice, const Lattice& reference,
        const Discretization& discretization, const Batching& batching);
  Basis(const Basis&) = delete;
  Basis& operator=(const Basis&) = delete;

  const Executor& executor() const { return exec_; }
  const Lattice& lattice() const { return lattice_; }
  double volume() const { return lattice_.volume(); }
  int n_spins() const { return n_spins_; }
  /// The components of a density or a potential: n_spins, or 4 with noncollinear moments.
  int n_fields() const { return n_fields_; }

  /// For the density and the potentials.
  const Grid& dense() const { return dense_; }
  /// The points of it at which this rank works out the potential.
  const GridShare& dense_share() const { return dense_share_; }
  /// For products of orbitals.
  const Grid& smooth() const { return smooth_; }
  /// For long waves alone, up to the orbitals' cutoff.
  const Grid& coarse() const { return coarse_; }
  /// The largest |G| of the dense grid's sphere.
  double reach() const { return spheres_.reach; }
  /// Of the dense sphere. Any thread may ask.
  std::vector<Int3> miller() const { return spheres_.miller_on_host(); }

  const PlaneWaves& waves() const { return waves_; }
  const Ranks& ranks() const { return batching_.ranks; }
  /// A table with a row for each of this pool's blocks, put together with those of the others.
  std::vector<double> of_all_pools(const std::vector<double>& table) const;
  /// This pool's rows of such a table.
  std::vector<double> of_this_pool(const std::vector<double>& table) const;

  const Batching& batching() const { return batching_; }
  std::vector<Batch> batches() const;
  /// Calls `work` for every batch, for several at once if the batching says so.
  void for_each_batch_concurrently(const std::function<void(Batch)>& work) const;

 private:
  Grid make_grid(Int3 shape, int sphere) const;

  Executor exec_;
  Lattice lattice_;
  int n_spins_;
  int n_fields_;
  Batching batching_;
  NestedSpheres spheres_;
  Grid dense_;
  GridShare dense_share_;
  Grid smooth_;
  Grid coarse_;
  PlaneWaves waves_;
};

}  // namespace swell
