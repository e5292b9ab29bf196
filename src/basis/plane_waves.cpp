#include "basis/plane_waves.hpp"

#include <algorithm>
#include <cmath>

#include "basis/spheres.hpp"
#include "core/parallel.hpp"

namespace swell {
namespace {

Int3 nearest_lattice_point(Vec3 k) {
  const auto nearest = [](double x) { return static_cast<int>(std::lround(x)); };
  return {nearest(k.x), nearest(k.y), nearest(k.z)};
}

Vec3 central_image(Vec3 k) { return k - to_real(nearest_lattice_point(k)); }

std::vector<Index> blocks_of_pool(const Ranks& ranks, Index of_all) {
  std::vector<Index> numbers;
  const int pool = ranks.pool_number();
  for (Index number = 0; number < of_all; ++number) {
    if (ranks.layout().pool_of_block(number) == pool) numbers.push_back(number);
  }
  return numbers;
}

/// Stretching the reciprocal lattice by S lengthens no vector by more than √‖SᵀS‖∞.
double largest_stretch(const Lattice& lattice, const Lattice& reference) {
  const Mat3 S = transpose(lattice.reciprocal()) * inverse(transpose(reference.reciprocal()));
  const Mat3 metric = transpose(S) * S;
  double largest = 0;
  for (const Vec3 row : {metric.x, metric.y, metric.z}) {
    largest = std::max(largest, std::abs(row.x) + std::abs(row.y) + std::abs(row.z));
  }
  return std::sqrt(largest);
}

/// Fills q, and `kinetic` once for each component of an orbital.
void fill_wave_vectors(const Executor& exec, const Lattice& lattice, VectorView<const Vec3> k,
                       MatrixView<const Int3> miller, VectorView<const int> count,
                       MatrixView<Vec3> q, MatrixView<double> kinetic) {
  const Mat3 to_cartesian = transpose(lattice.reciprocal());
  parallel_for(exec, q.extents(), [=] SWELL_KERNEL(Index g, Index block) {
    const Vec3 v =
        g < count[block] ? to_cartesian * (k[block] + to_real(miller(g, block))) : Vec3{};
    q(g, block) = v;
    for (Index i = g; i < kinetic.extent(0); i += q.extent(0)) kinetic(i, block) = dot(v, v) / 2;
  });
}

}  // namespace

PlaneWaves::PlaneWaves(const Executor& exec, const Lattice& lattice, const Lattice& reference,
                       const Discretization& discretization, Int3 grid, const Ranks& ranks)
    : real_{discretization.real_orbitals},
      n_components_{discretization.n_components()},
      kpoints_{discretization.kpoints},
      numbers_{blocks_of_pool(ranks, discretization.n_blocks())},
      spheres_{find_spheres(reference, discretization.wave_cutoff, grid)},
      reach_{std::sqrt(2 * discretization.wave_cutoff) * largest_stretch(lattice, reference)},
      ffts_{linalg::SphereFft<double>{exec, grid, spheres_, real_},
            linalg::SphereFft<float>{exec, grid, spheres_, real_}} {
  std::vector<double> sizes(discretization.n_blocks());
  for (Index block = 0; block < n_blocks(); ++block) {
    sizes[number(block)] = static_cast<double>(spheres_[block].size());
  }
  // Columns that start on a 128-byte line are the fastest to read.
  const auto most = static_cast<Index>(*std::max_element(sizes.begin(), sizes.end()));
  const Index length = round_up(ceil_div(most, ranks.pool().size()), 8);
  first_row_ = length * ranks.pool().rank();
  ranks.add_up_pools(host_view(sizes));
  sizes_.assign(sizes.begin(), sizes.begin() + n_kpoints());

  std::vector<Int3> miller = host_vector<Int3>(length * n_blocks());
  std::vector<Vec3> k;
  std::vector<int> counts;
  std::vector<int> spins;
  for (Index block = 0; block < n_blocks(); ++block) {
    const Range rows = clipped({first_row_, length}, std::ssize(spheres_[block]));
    std::copy_n(spheres_[block].begin() + rows.first, rows.count, &miller[block * length]);
    k.push_back(central_image(kpoint(block).position));
    counts.push_back(static_cast<int>(rows.count));
    spins.push_back(spin(block));
  }
  miller_ = to_device<2>(exec, miller, {length, n_blocks()});
  counts_ = to_device(exec, counts);
  spins_ = to_device(exec, spins);
  device_numbers_ = to_device(exec, numbers_);
  q_ = {exec, miller_.extents()};
  kinetic_ = {exec, {orbital_length(), n_blocks()}};
  fill_wave_vectors(exec, lattice, to_device(exec, k).view(), miller_.view(), counts_.view(),
                    q_.view(), kinetic_.view());
  if (!discretization.spinors) return;
  std::vector<int> fields;
  for (int field = 0; field < 4; ++field) fields.insert(fields.end(), n_blocks(), field);
  same_fields_ = to_device<2>(exec, fields, {n_blocks(), 4});
}

std::vector<std::vector<Int3>> PlaneWaves::find_spheres(const Lattice& lattice, double cutoff,
                                                        Int3 grid) const {
  const Index n_distinct = n_distinct_blocks();
  std::vector<std::vector<Int3>> spheres(n_blocks());
#pragma omp parallel for if (n_distinct > 1)
  for (Index block = 0; block < n_distinct; ++block) {
    spheres[block] = wave_sphere(lattice, central_image(kpoint(block).position), cutoff,
                                 linalg::sphere_axes(grid), real_);
    // Only a density cutoff close to the wave cutoff gives a grid that the sphere can overhang.
    std::erase_if(spheres[block], [&](Int3 m) {
      return 2 * std::abs(m.x) >= grid.x || 2 * std::abs(m.y) >= grid.y ||
             2 * std::abs(m.z) >= grid.z;
    });
    if (n_distinct < n_blocks()) spheres[block + n_distinct] = spheres[block];
  }
  return spheres;
}

Index PlaneWaves::n_distinct_blocks() const {
  const Index half = n_blocks() / 2;
  const auto are_partners = [&](Index up, Index down) { return down == up + n_kpoints(); };
  const auto middle = numbers_.begin() + half;
  return std::equal(numbers_.begin(), middle, middle, numbers_.end(), are_partners) ? half
                                                                                    : n_blocks();
}

std::optional<Index> PlaneWaves::find_block(int spin, int k) const {
  const Index wanted = k + n_kpoints() * spin;
  const auto found = std::lower_bound(numbers_.begin(), numbers_.end(), wanted);
  if (found == numbers_.end() || *found != wanted) return std::nullopt;
  return found - numbers_.begin();
}

Index PlaneWaves::smallest_dimension() const {
  const Index fewest = *std::min_element(sizes_.begin(), sizes_.end());
  return real_ ? 2 * fewest - 1 : n_components_ * fewest;
}

std::vector<Int3> PlaneWaves::miller(Index block) const {
  std::vector<Int3> miller = spheres_[block];
  const Int3 shift = nearest_lattice_point(kpoint(block).position);
  for (Int3& m : miller) m -= shift;
  return miller;
}

PlaneWaveView PlaneWaves::view(Batch batch) const {
  return {.miller = miller_.view().slice(1, batch.first, batch.count),
          .q = q_.view().slice(1, batch.first, batch.count),
          .kinetic = orbital_kinetic(batch).slice(0, 0, length()),
          .count = counts_.view().slice(0, batch.first, batch.count),
          .spin = spins_.view().slice(0, batch.first, batch.count),
          .number = device_numbers_.view().slice(0, batch.first, batch.count),
          .real = real_};
}

}  // namespace swell
