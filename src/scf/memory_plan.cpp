#include "scf/memory_plan.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "basis/spheres.hpp"
#include "hamiltonian/augmentation_charges.hpp"
#include "linalg/sphere_fft.hpp"
#include "scf/mixer.hpp"
#include "wavefunction/whole_bands.hpp"

namespace swell {
namespace {

constexpr double complex_bytes = sizeof(Complex<double>);

template <class Functions>
double with_all_m(const Functions& radial_functions) {
  double count = 0;
  for (const auto& function : radial_functions) count += 2 * function.l + 1;
  return count;
}

/// The sizes that the memory depends on.
struct Sizes {
  double n_plane_waves = 0;
  double n_g = 0;
  double n_bands = 0;
  double n_projectors = 0;
  double most_projectors = 0;
  double n_site_elements = 0;
  double n_atomic_orbitals = 0;
  double n_hubbard_projectors = 0;
  bool augmented = false;
};

Sizes sizes_of(const Calculation& calculation) {
  const Discretization& basis = calculation.discretization;
  const Lattice& lattice = calculation.crystal.lattice;
  Sizes sizes{
      .n_plane_waves = sphere_size(lattice, basis.wave_cutoff) / (basis.real_orbitals ? 2 : 1),
      .n_g = sphere_size(lattice, basis.density_cutoff),
      .n_bands = static_cast<double>(bands_with_buffer(calculation))};
  for (const Atom& atom : calculation.crystal.atoms) {
    const Pseudopotential& pseudo = calculation.species[atom.species].pseudo;
    const double n_projectors = with_all_m(pseudo.projectors);
    sizes.n_projectors += n_projectors;
    sizes.most_projectors = std::max(sizes.most_projectors, n_projectors);
    sizes.n_site_elements += square(n_projectors);
    sizes.n_atomic_orbitals += basis.n_components() * with_all_m(pseudo.orbitals);
    const auto& shell = calculation.species[atom.species].hubbard;
    sizes.n_hubbard_projectors += shell ? shell->size() : 0;
    sizes.augmented |= pseudo.augmentation.has_value();
  }
  return sizes;
}

/// Of a rank in one of the pools.
std::vector<MemoryUse> estimate(const Calculation& calculation, const Sizes& sizes, Memory memory,
                                const Batching& batching, PoolLayout layout, int pool) {
  const Discretization& basis = calculation.discretization;
  // A sphere can hold somewhat more than its volume says.
  const double whole_vector =
      complex_bytes * (sizes.n_plane_waves + 2 * std::pow(sizes.n_plane_waves, 0.5));
  const double vector = whole_vector / layout.size(pool) + complex_bytes * 8;
  const double orbital = vector * basis.n_components();
  const double scalar = basis.real_orbitals ? sizeof(double) : complex_bytes;
  const auto n_blocks = static_cast<double>(layout.n_blocks(pool, basis.n_blocks()));
  const auto in_flight =
      std::min(n_blocks, static_cast<double>(batching.batch_size * batching.concurrent_batches));
  const auto n_species = static_cast<double>(calculation.species.size());

  // The eigensolver takes six blocks of bands, five of which mixed precision halves while adding a
  // half. The start takes two of trial functions. S adds half as much again.
  const bool mixed = batching.precision == Precision::mixed;
  const double n_trial = std::max(sizes.n_bands, sizes.n_atomic_orbitals);
  const double solver = orbital * std::max((mixed ? 4 : 6) * sizes.n_bands, 2 * n_trial) *
                            (sizes.augmented ? 1.65 : 1) +
                        (basis.spinors ? orbital * n_trial : 0) + 10 * scalar * square(n_trial);
  const double held = std::min(
      sizes.n_projectors, sizes.most_projectors * static_cast<double>(batching.atoms_per_chunk));
  const double copies = mixed && sizes.augmented && held == sizes.n_projectors ? 1.5 : 1;
  const double projectors = vector * (copies * held + sizes.most_projectors) +
                            (basis.spinors ? 10 : 3) * scalar * held * n_trial;

  const double real_field = 8.0 * basis.grid.x * basis.grid.y * basis.grid.z;
  const double reciprocal_field = complex_bytes * sizes.n_g / 2 * 1.05;
  const double grid_share = memory == Memory::gpu ? 1 : 1.0 / layout.n_ranks;
  const double grids =
      real_field * (6 + (7 + 11 * grid_share) * basis.n_fields()) +
      reciprocal_field *
          (6 + 3 * n_species * 2 + (2.0 * Mixer::depth / layout.n_ranks + 12) * basis.n_fields()) +
      8 * sizes.n_site_elements *
          (n_blocks * square(basis.n_components()) +
           (2.0 * Mixer::depth / layout.n_ranks + 8) * basis.n_fields());
  const double whole_bands =
      std::min(static_cast<double>(most_whole_bands(memory, whole_vector * in_flight)),
               n_trial * basis.n_components() / layout.size(pool) + 2);
  const double buffers = memory == Memory::gpu ? 4 : 2;
  const double transposes =
      layout.size(pool) > 1 ? buffers * whole_bands * whole_vector * in_flight : 0;
  const double workspace = transposes +
                           linalg::sphere_fft_workspace_bytes(memory, basis.smooth_grid) *
                               static_cast<double>(batching.concurrent_batches) +
                           (sizes.augmented ? 2 * augmentation_workspace_bytes(memory) : 0);
  // DFT+U keeps its projectors in both precisions. Its forces take four blocks of atomic orbitals,
  // for which the eigensolver has made room.
  const double hubbard =
      1.5 * vector * sizes.n_hubbard_projectors * n_blocks +
      (sizes.n_hubbard_projectors > 0
           ? std::max(0.0, 4 * vector * sizes.n_atomic_orbitals - solver) * in_flight
           : 0);
  return {{"orbitals", orbital * (sizes.n_bands + 4) * n_blocks},
          {"eigensolver", solver * in_flight},
          {"projectors", projectors * in_flight + hubbard},
          {"densities and potentials", grids},
          {"workspace", workspace}};
}

/// The first pool has the most blocks, but the first of the smaller pools may have more per rank.
std::array<int, 2> busiest_pools(PoolLayout layout) { return {0, layout.n_ranks % layout.n_pools}; }

double total_of(const std::vector<MemoryUse>& uses) {
  double total = 0;
  for (const MemoryUse& use : uses) total += use.bytes;
  return total;
}

/// A GPU wants all blocks at once. CPU threads do best with one block each, in their own cache,
/// provided that the blocks share out evenly.
Batching fastest_batching(const Calculation& calculation, PoolLayout layout, Memory memory) {
  Batching batching{.atoms_per_chunk = std::ssize(calculation.crystal.atoms),
                    .precision = calculation.scf.precision};
  const Index n_blocks = layout.n_blocks(0, calculation.discretization.n_blocks());
  const Index threads = cpu_threads();
  if (memory == Memory::gpu) {
    batching.batch_size = n_blocks;
  } else if (layout.size(0) == 1 && 5 * n_blocks >= 4 * round_up(n_blocks, threads)) {
    batching.concurrent_batches = threads;
  }
  return batching;
}

/// In units of one block on one rank. Each doubling of a pool is taken to lose a sixth to traffic.
double time_of(PoolLayout layout, Index n_blocks) {
  double longest = 0;
  for (const int pool : busiest_pools(layout)) {
    const double size = layout.size(pool);
    const auto blocks = static_cast<double>(layout.n_blocks(pool, n_blocks));
    longest = std::max(longest, blocks / size * (1 + std::log2(size) / 6));
  }
  return longest;
}

}  // namespace

Index bands_with_buffer(const Calculation& calculation) {
  const int n_bands = calculation.electrons.n_bands;
  const double n_full =
      (calculation.electrons.count - std::abs(calculation.electrons.magnetization.value_or(0))) /
      2 * calculation.discretization.n_components();
  const bool has_empty_bands = n_bands > n_full + 0.5;
  const bool needs_buffer =
      calculation.task != Task::scf || (calculation.scf.accurate_empty_bands && has_empty_bands);
  return needs_buffer ? n_bands + 2 + n_bands / 16 : n_bands;
}

double MemoryPlan::total_bytes() const { return total_of(uses); }

std::vector<PoolLayout> layouts_by_speed(int n_ranks, Index n_blocks) {
  std::vector<PoolLayout> layouts;
  for (int n_pools = 1; n_pools <= std::min<Index>(n_ranks, n_blocks); ++n_pools) {
    layouts.push_back({n_ranks, n_pools});
  }
  std::stable_sort(layouts.begin(), layouts.end(), [=](PoolLayout a, PoolLayout b) {
    return time_of(a, n_blocks) < time_of(b, n_blocks);
  });
  return layouts;
}

MemoryPlan plan_memory(const Calculation& calculation, Memory memory, double available_bytes,
                       PoolLayout layout) {
  const Sizes sizes = sizes_of(calculation);
  layout = layout.for_blocks(calculation.discretization.n_blocks());
  MemoryPlan plan{.n_plane_waves = sizes.n_plane_waves,
                  .n_g_vectors = sizes.n_g,
                  .n_projectors = static_cast<Index>(sizes.n_projectors),
                  .layout = layout,
                  .batching = fastest_batching(calculation, layout, memory)};
  Batching& batching = plan.batching;
  while (true) {
    plan.uses = {};
    for (const int pool : busiest_pools(layout)) {
      const auto uses = estimate(calculation, sizes, memory, batching, layout, pool);
      if (total_of(uses) > plan.total_bytes()) plan.uses = uses;
    }
    if (plan.total_bytes() < planned_share * available_bytes) return plan;
    if (batching.concurrent_batches > 1) {
      batching.concurrent_batches = 1;
    } else if (batching.batch_size > 1) {
      batching.batch_size = batching.batch_size * 3 / 4;
    } else if (batching.atoms_per_chunk > 1) {
      batching.atoms_per_chunk /= 2;
    } else {
      return plan;
    }
  }
}

}  // namespace swell
