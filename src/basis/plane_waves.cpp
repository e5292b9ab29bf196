#include "basis/plane_waves.hpp"

#include <algorithm>
#include <cmath>

#include "basis/spheres.hpp"

namespace swell {
namespace {

Int3 nearest_lattice_point(Vec3 k) {
  const auto nearest = [](double x) { return static_cast<int>(std::lround(x)); };
  return {nearest(k.x), nearest(k.y), nearest(k.z)};
}

Vec3 central_image(Vec3 k) { return k - to_real(nearest_lattice_point(k)); }

std::vector<std::vector<Int3>> spheres_of_blocks(const Lattice& lattice,
                                                 const Discretization& discretization, Int3 grid) {
  const Index n_kpoints = std::ssize(discretization.kpoints);
  std::vector<std::vector<Int3>> spheres(n_kpoints * discretization.n_spins);
#pragma omp parallel for if (n_kpoints > 1)
  for (Index k = 0; k < n_kpoints; ++k) {
    std::vector<Int3> sphere = wave_sphere(
        lattice, central_image(discretization.kpoints[k].position), discretization.wave_cutoff,
        linalg::sphere_axes(grid), discretization.real_orbitals);
    // Only a density cutoff close to the wave cutoff gives a grid that the sphere can overhang.
    std::erase_if(sphere, [&](Int3 m) {
      return 2 * std::abs(m.x) >= grid.x || 2 * std::abs(m.y) >= grid.y ||
             2 * std::abs(m.z) >= grid.z;
    });
    if (discretization.n_spins == 2) spheres[k + n_kpoints] = sphere;
    spheres[k] = std::move(sphere);
  }
  return spheres;
}

std::vector<double> each_column_twice(const std::vector<double>& table, Index length) {
  std::vector<double> doubled;
  for (auto column = table.begin(); column != table.end(); column += length) {
    doubled.insert(doubled.end(), column, column + length);
    doubled.insert(doubled.end(), column, column + length);
  }
  return doubled;
}

}  // namespace

PlaneWaves::PlaneWaves(const Executor& exec, const Lattice& lattice, const Lattice& reference,
                       const Discretization& discretization, Int3 grid)
    : real_{discretization.real_orbitals},
      n_components_{discretization.n_components()},
      kpoints_{discretization.kpoints},
      spheres_{spheres_of_blocks(reference, discretization, grid)},
      ffts_{linalg::SphereFft<double>{exec, grid, spheres_, real_},
            linalg::SphereFft<float>{exec, grid, spheres_, real_}} {
  std::vector<int> counts;
  std::vector<int> spins;
  for (Index block = 0; block < n_blocks(); ++block) {
    counts.push_back(static_cast<int>(spheres_[block].size()));
    spins.push_back(spin(block));
  }
  // Columns that start on a 128-byte line are the fastest to read.
  const Index length = round_up(*std::max_element(counts.begin(), counts.end()), 8);
  std::vector<Int3> miller = host_vector<Int3>(length * n_blocks());
  std::vector<Vec3> q = host_vector<Vec3>(length * n_blocks());
  std::vector<double> kinetic = host_vector<double>(length * n_blocks());
  const Mat3 to_cartesian = transpose(lattice.reciprocal());
#pragma omp parallel for if (n_blocks() > 1)
  for (Index block = 0; block < n_blocks(); ++block) {
    const Vec3 k = central_image(kpoint(block).position);
    Index i = block * length;
    for (const Int3 m : spheres_[block]) {
      miller[i] = m;
      q[i] = to_cartesian * (k + to_real(m));
      kinetic[i] = dot(q[i], q[i]) / 2;
      ++i;
    }
  }
  reach_ = std::sqrt(2 * *std::max_element(kinetic.begin(), kinetic.end()));
  miller_ = to_device<2>(exec, miller, {length, n_blocks()});
  q_ = to_device<2>(exec, q, {length, n_blocks()});
  kinetic_ = to_device<2>(exec, kinetic, {length, n_blocks()});
  counts_ = to_device(exec, counts);
  spins_ = to_device(exec, spins);
  if (!discretization.spinors) return;
  spinor_kinetic_ =
      to_device<2>(exec, each_column_twice(kinetic, length), {2 * length, n_blocks()});
  std::vector<int> fields;
  for (int field = 0; field < 4; ++field) fields.insert(fields.end(), n_blocks(), field);
  same_fields_ = to_device<2>(exec, fields, {n_blocks(), 4});
}

Index PlaneWaves::smallest_dimension() const {
  Index fewest = length();
  for (const auto& sphere : spheres_) fewest = std::min(fewest, std::ssize(sphere));
  return real_ ? 2 * fewest - 1 : n_components_ * fewest;
}

std::vector<Int3> PlaneWaves::miller(Index block) const {
  std::vector<Int3> miller = spheres_[block];
  for (Int3& m : miller) m -= nearest_lattice_point(kpoint(block).position);
  return miller;
}

PlaneWaveView PlaneWaves::view(Batch batch) const {
  return {.miller = miller_.view().slice(1, batch.first, batch.size),
          .q = q_.view().slice(1, batch.first, batch.size),
          .kinetic = kinetic_.view().slice(1, batch.first, batch.size),
          .count = counts_.view().slice(0, batch.first, batch.size),
          .spin = spins_.view().slice(0, batch.first, batch.size),
          .real = real_};
}

}  // namespace swell
