#include "basis/basis.hpp"

#include <algorithm>
#include <exception>

#include "basis/grid_size.hpp"
#include "linalg/sphere_fft.hpp"

namespace swell {
namespace {

enum Sphere { coarse_sphere, smooth_sphere, dense_sphere };

std::vector<double> nested_cutoffs(const Discretization& discretization) {
  const double dense = discretization.density_cutoff;
  const double wave = discretization.wave_cutoff;
  return {std::min(wave, dense), std::min(4 * wave, dense), dense};
}

Int3 smooth_shape(const Lattice& lattice, const Discretization& discretization) {
  const double cutoff = 4 * discretization.wave_cutoff;
  // With a lower density cutoff, products of orbitals alias and the grid is part of the answer.
  if (discretization.density_cutoff < cutoff * (1 - 1e-9)) return discretization.grid;
  const Int3 m = largest_miller_indices(lattice, cutoff);
  return linalg::fast_grid({2 * m.x + 1, 2 * m.y + 1, 2 * m.z + 1});
}

Batching for_blocks(Batching batching, Index n_blocks) {
  batching.ranks = batching.ranks.for_blocks(n_blocks);
  // The ranks of a pool go through their batches in step.
  if (!batching.ranks.pool().is_alone()) batching.concurrent_batches = 1;
  return batching;
}

}  // namespace

Basis::Basis(const Executor& exec, const Lattice& lattice, const Lattice& reference,
             const Discretization& discretization, const Batching& batching)
    : exec_{exec},
      lattice_{lattice},
      n_spins_{discretization.n_spins},
      n_fields_{discretization.n_fields()},
      batching_{for_blocks(batching, discretization.n_blocks())},
      spheres_{field_spheres(exec, lattice, reference, nested_cutoffs(discretization))},
      dense_{make_grid(discretization.grid, dense_sphere)},
      // A GPU does the whole grid sooner than it could exchange the parts.
      dense_share_{dense_, exec.is_gpu() ? Communicator{} : ranks().all()},
      smooth_{make_grid(smooth_shape(reference, discretization), smooth_sphere)},
      coarse_{make_grid(fft_grid(reference, discretization.wave_cutoff), coarse_sphere)},
      waves_{exec, lattice, reference, discretization, smooth_.shape(), ranks()} {}

Grid Basis::make_grid(Int3 shape, int sphere) const {
  const GVectors all{spheres_.miller.view(), spheres_.cartesian.view()};
  return {exec_, volume(), shape, all.slice(0, spheres_.sizes[sphere])};
}

std::vector<double> Basis::of_all_pools(const std::vector<double>& table) const {
  const Index row = std::ssize(table) / waves_.n_blocks();
  std::vector<double> all(row * waves_.n_kpoints() * n_spins_);
  for (Index block = 0; block < waves_.n_blocks(); ++block) {
    std::copy_n(table.begin() + row * block, row, all.begin() + row * waves_.number(block));
  }
  ranks().add_up_pools(host_view(all));
  return all;
}

std::vector<double> Basis::of_this_pool(const std::vector<double>& table) const {
  const Index row = std::ssize(table) / (waves_.n_kpoints() * n_spins_);
  std::vector<double> own(row * waves_.n_blocks());
  for (Index block = 0; block < waves_.n_blocks(); ++block) {
    std::copy_n(table.begin() + row * waves_.number(block), row, own.begin() + row * block);
  }
  return own;
}

std::vector<Batch> Basis::batches() const {
  const Index n_blocks = waves_.n_blocks();
  const Index n_batches = ceil_div(n_blocks, batching_.batch_size);
  std::vector<Batch> batches;
  for (Index i = 0; i < n_batches; ++i) {
    const Index first = n_blocks * i / n_batches;
    batches.push_back({first, n_blocks * (i + 1) / n_batches - first});
  }
  return batches;
}

void Basis::for_each_batch_concurrently(const std::function<void(Batch)>& work) const {
  const std::vector<Batch> all = batches();
  if (batching_.concurrent_batches == 1) {
    for (const Batch batch : all) work(batch);
    return;
  }
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) num_threads(batching_.concurrent_batches)
  for (const Batch batch : all) {
    try {
      work(batch);
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace swell
