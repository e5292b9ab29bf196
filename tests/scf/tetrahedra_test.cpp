#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "scf/tetrahedron_method.hpp"

namespace swell {
namespace {

constexpr std::array schemes{TetrahedronScheme::bloechl, TetrahedronScheme::linear,
                             TetrahedronScheme::optimized};

/// A cubic mesh in which every point stands for itself.
Tetrahedra whole_mesh(TetrahedronScheme scheme, int n) {
  std::vector<int> points(Index{n} * n * n);
  std::iota(points.begin(), points.end(), 0);
  return make_tetrahedra(scheme, {identity3()}, {n, n, n}, points);
}

double content(const FermiSea& sea) {
  double total = 0;
  for (const BandOverZone& band : sea.weights)
    total = std::accumulate(band.begin(), band.end(), total);
  return total;
}

TEST(Tetrahedra, WeightsAreTheIntegralsOfTheBarycentricCoordinates) {
  const Tetrahedra one{.stencil{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}},
                       .points{0, 1, 2, 3},
                       .volumes{1}};
  const BandOverZone energies{0.9, -0.3, 1.4, 0.2};
  const LinearBand piece{one, 0, energies};
  std::mt19937 generator{1};
  std::exponential_distribution<double> draw;
  constexpr int n_samples = 200'000;
  for (const double level : {0.1, 0.4, 0.7, 1.0}) {
    Corners sampled{};
    for (int sample = 0; sample < n_samples; ++sample) {
      const Corners x{draw(generator), draw(generator), draw(generator), draw(generator)};
      const double norm = x[0] + x[1] + x[2] + x[3];
      if (std::inner_product(x.begin(), x.end(), energies.begin(), 0.0) > level * norm) continue;
      for (int i = 0; i < 4; ++i) sampled[i] += x[i] / norm / n_samples;
    }
    Corners weights{};
    piece.add_to_kpoints(piece.weights(level), weights.data());
    // The samples' standard error is below 5e-4.
    for (int i = 0; i < 4; ++i) EXPECT_NEAR(weights[i], sampled[i], 2e-3) << level;
  }
}

TEST(Tetrahedra, RandomBandsHoldTheElectronsAskedFor) {
  std::mt19937 generator{2};
  std::uniform_real_distribution<double> draw;
  std::vector bands(3, BandOverZone(27));
  for (BandOverZone& band : bands) {
    std::generate(band.begin(), band.end(), [&] { return draw(generator); });
  }
  for (const TetrahedronScheme scheme : schemes) {
    for (const double n_full : {0.0, 0.01, 1.0, 1.7, 3.0}) {
      EXPECT_NEAR(content(fill_bands(whole_mesh(scheme, 3), bands, n_full)), n_full, 1e-11);
    }
  }
}

TEST(Tetrahedra, FlatBandsShareTheElectronsAndAGapIsHalved) {
  const std::vector<BandOverZone> bands{{-1.0}, {0.3}, {0.3}, {2.0}};
  for (const TetrahedronScheme scheme : schemes) {
    const FermiSea sea = fill_bands(whole_mesh(scheme, 1), bands, 1.5);
    EXPECT_NEAR(sea.weights[1][0], 0.25, 1e-11);
    EXPECT_NEAR(sea.weights[2][0], 0.25, 1e-11);
    EXPECT_NEAR(fill_bands(whole_mesh(scheme, 1), bands, 3).level, 1.15, 1e-12);
  }
}

TEST(Tetrahedra, BothCorrectionsBringTheEnergyOfFreeElectronsCloser) {
  constexpr int n = 24;
  constexpr double radius = 0.3;
  BandOverZone parabola;
  for (int i = 0; i < n * n * n; ++i) {
    const Vec3 k = folded(to_real(Int3{i / n / n, i / n % n, i % n}) / n);
    parabola.push_back(dot(k, k));
  }
  const double volume = 4 * pi / 3 * std::pow(radius, 3);
  const auto error = [&](TetrahedronScheme scheme) {
    const FermiSea sea = fill_bands(whole_mesh(scheme, n), {parabola}, volume);
    const double energy =
        std::inner_product(parabola.begin(), parabola.end(), sea.weights[0].begin(), 0.0);
    return std::abs(energy / (0.6 * square(radius) * volume) - 1);
  };
  const double linear = error(TetrahedronScheme::linear);
  EXPECT_LT(linear, 0.02);
  EXPECT_LT(error(TetrahedronScheme::bloechl), linear / 5);
  EXPECT_LT(error(TetrahedronScheme::optimized), linear / 5);
}

}  // namespace
}  // namespace swell
