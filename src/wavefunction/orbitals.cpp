#include "wavefunction/orbitals.hpp"

#include <cstdint>

#include "core/parallel.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/scaling.hpp"
#include "wavefunction/spinors.hpp"
#include "wavefunction/whole_bands.hpp"

namespace swell {
namespace {

/// The finaliser of SplitMix64: Steele, Lea and Flood, OOPSLA 2014.
SWELL_INLINE std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// Uniform in the square from −1 − i to 1 + i, but real where the coefficient must be.
struct Noise {
  PlaneWaveView waves;

  SWELL_INLINE Complex<double> operator()(Index g, Index band, Index block) const {
    const Int3 m = waves.miller(g, block);
    std::uint64_t bits = scramble(1 + band + (waves.number[block] << 24));
    bits = scramble(bits + m.x + (Index{m.y} << 20) + (Index{m.z} << 40));
    return {static_cast<std::int32_t>(bits) * 0x1p-31,
            waves.real && m == Int3{} ? 0 : static_cast<std::int32_t>(bits >> 32) * 0x1p-31};
  }
};

}  // namespace

void orthonormalize(const Basis& basis, OrbitalView psi, ConstOrbitalView s_psi) {
  const Executor& exec = basis.executor();
  Array<int> status{exec, {psi.extent(2)}};
  with_scalar_type(basis, [&]<class T>(T) {
    Array<T, 3> factor = overlap<T>(basis, psi, s_psi);
    linalg::cholesky<T>(exec, factor.view(), status.view());
    linalg::solve_triangular<T>(exec, linalg::Side::right, linalg::Op::adjoint, factor.view(),
                                psi.as<T>());
  });
  for (const int failed : to_host(status)) {
    if (failed != 0) throw NumericalError{"the orbitals are linearly dependent"};
  }
}

void add_noise(const Basis& basis, Batch batch, OrbitalView orbitals) {
  const OrbitalView psi = components(basis, orbitals);
  const Noise noise{basis.waves().view(batch)};
  parallel_for(basis.executor(), psi.extents(), [=] SWELL_KERNEL(Index g, Index band, Index block) {
    psi(g, band, block) *= 1.0 + 0.02 * noise(g, band, block);
  });
}

void randomize(const Basis& basis, Batch batch, OrbitalView orbitals, Index first_band) {
  const OrbitalView psi = components(basis, orbitals);
  const Index first = first_band * basis.waves().n_components();
  const Noise noise{basis.waves().view(batch)};
  parallel_for(basis.executor(), psi.extent(0), psi.extent(1) - first, psi.extent(2),
               [=] SWELL_KERNEL(Index g, Index n, Index block) {
                 const double envelope = noise.waves.storage_factor(g, block) /
                                         square(1 + noise.waves.kinetic(g, block));
                 psi(g, first + n, block) = envelope * noise(g, first + n, block);
               });
}

ReciprocalField orbital_density(const Basis& basis, ConstOrbitalView psi,
                                MatrixView<const double> weights) {
  const Grid& grid = basis.smooth();
  auto values = RealField::zeros(basis.executor(), {grid.n_points(), basis.n_fields()});
  if (basis.waves().n_components() == 2) {
    spinor_density(basis, psi, weights, values.view());
  } else {
    add_squares(basis, basis.waves().all(), basis.waves().spins(), psi, weights, values.view());
  }
  ReciprocalField density =
      resized(basis.executor(), grid.to_reciprocal(values.view()).view(), basis.dense().n_g());
  linalg::scale(basis.executor(), density.view(), 1 / basis.volume());
  return density;
}

}  // namespace swell
