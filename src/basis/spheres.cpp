#include "basis/spheres.hpp"

#include <cmath>

namespace swell {
namespace {

/// Calls visit(miller, ½|k+G|²) for the G within the cutoff.
template <class Visit>
void for_each_in_sphere(const Lattice& lattice, Vec3 k, double cutoff, Visit visit) {
  Int3 lowest{};
  Int3 highest{};
  for (int axis = 0; axis < 3; ++axis) {
    const double reach = std::sqrt(2 * cutoff) * norm(lattice.vectors[axis]) / (2 * pi);
    lowest[axis] = static_cast<int>(std::floor(-k[axis] - reach));
    highest[axis] = static_cast<int>(std::ceil(-k[axis] + reach));
  }
  const Mat3 b = lattice.reciprocal();
  for (int z = lowest.z; z <= highest.z; ++z) {
    for (int y = lowest.y; y <= highest.y; ++y) {
      const Vec3 row = (k.y + y) * b.y + (k.z + z) * b.z;
      for (int x = lowest.x; x <= highest.x; ++x) {
        const Vec3 q = row + (k.x + x) * b.x;
        if (const double energy = dot(q, q) / 2; energy <= cutoff) visit(Int3{x, y, z}, energy);
      }
    }
  }
}

}  // namespace

std::vector<Int3> wave_sphere(const Lattice& lattice, Vec3 k, double cutoff) {
  std::vector<Int3> miller;
  for_each_in_sphere(lattice, k, cutoff, [&](Int3 m, double /*energy*/) { miller.push_back(m); });
  return miller;
}

NestedSpheres field_spheres(const Lattice& lattice, const std::vector<double>& cutoffs) {
  std::vector<std::vector<Int3>> shells(cutoffs.size());
  for_each_in_sphere(lattice, {}, cutoffs.back(), [&](Int3 m, double energy) {
    if (m.x < 0 || m == Int3{}) return;
    std::size_t shell = 0;
    while (energy > cutoffs[shell]) ++shell;
    shells[shell].push_back(m);
  });
  NestedSpheres spheres{.miller = {Int3{}}};
  for (const auto& shell : shells) {
    spheres.miller.insert(spheres.miller.end(), shell.begin(), shell.end());
    spheres.sizes.push_back(std::ssize(spheres.miller));
  }
  return spheres;
}

}  // namespace swell
