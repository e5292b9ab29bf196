#include "hamiltonian/dispersion_d2.hpp"

#include "hamiltonian/pair_sum.hpp"

namespace swell {
namespace {

struct DampedAttraction {
  double scale;
  VectorView<const double> root_of_c6;
  VectorView<const double> radii;

  SWELL_INLINE PairEnergy operator()(int a, int b, double r2) const {
    constexpr double steepness = 20;
    const double inverse = 1 / r2;
    const double bare = -scale * root_of_c6[a] * root_of_c6[b] * inverse * inverse * inverse;
    const double R = radii[a] + radii[b];
    // Nearly all pairs lie beyond 3R, where the damping differs from 1 by 4e-18.
    if (r2 > 9 * R * R) return {bare, -6 * bare * inverse};
    const double x = std::sqrt(r2) / R;
    const double damping = 1 / (1 + std::exp(-steepness * (x - 1)));
    return {bare * damping, bare * damping * (steepness * x * (1 - damping) - 6) * inverse};
  }
};

}  // namespace

IonicEnergy d2_energy(const Basis& basis, const Ions& ions, const GrimmeD2& d2) {
  std::vector<double> roots = d2.c6;
  for (double& c6 : roots) c6 = std::sqrt(c6);
  const Array<double> root_of_c6 = to_device(basis.executor(), roots);
  const Array<double> radii = to_device(basis.executor(), d2.radii);
  return sum_over_pairs(basis, ions, d2.range,
                        DampedAttraction{d2.scale, root_of_c6.view(), radii.view()});
}

}  // namespace swell
