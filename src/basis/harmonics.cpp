#include "basis/harmonics.hpp"

#include <cmath>
#include <stdexcept>

namespace swell {
namespace {

struct Node {
  double x;
  double weight;
};

/// The i-th root of P_n, by Newton's method, and its weight.
Node gauss_legendre(int n, int i) {
  double x = std::cos(pi * (i + 0.75) / (n + 0.5));
  const auto slope = [&] {
    return n * (x * std::legendre(n, x) - std::legendre(n - 1, x)) / (x * x - 1);
  };
  for (int step = 0; step < 8; ++step) x -= std::legendre(n, x) / slope();
  return {x, 2 / ((1 - x * x) * square(slope()))};
}

/// Coefficients that vanish by symmetry come out of a quadrature as rounding errors.
void clear_noise(std::vector<double>& values) {
  for (double& value : values) value = std::abs(value) < 1e-13 ? 0 : value;
}

}  // namespace

Harmonics::Harmonics(int l_max) : l_max_{l_max} {
  if (l_max > highest_l) throw std::logic_error{"spherical harmonics go up to l = 6"};
  double double_factorial = 1;
  for (int m = 0; m <= l_max; ++m) {
    for (int l = m; l <= l_max; ++l) {
      const double ratio = std::tgamma(l - m + 1) / std::tgamma(l + m + 1);
      norms_[harmonic_index(l, m)] =
          double_factorial * std::sqrt((m > 0 ? 2 : 1) * (2 * l + 1) / (4 * pi) * ratio);
    }
    double_factorial *= 2 * m + 1;
  }
}

std::vector<double> Harmonics::operator()(Vec3 unit_vector) const {
  std::vector<double> y(size());
  evaluate(unit_vector, y.data());
  return y;
}

std::vector<SpherePoint> sphere_quadrature(int order) {
  const int n_polar = (order + 2) / 2;
  const int n_azimuthal = order + 1 + order % 2;
  std::vector<SpherePoint> points;
  for (int i = 0; i < n_polar; ++i) {
    const Node node = gauss_legendre(n_polar, i);
    const double sine = std::sqrt(1 - square(node.x));
    for (int j = 0; j < n_azimuthal; ++j) {
      const double phi = 2 * pi * j / n_azimuthal;
      points.push_back({{sine * std::cos(phi), sine * std::sin(phi), node.x},
                        node.weight * 2 * pi / n_azimuthal});
    }
  }
  return points;
}

GauntCoefficients::GauntCoefficients(int l_max) : n_{square(l_max + 1)} {
  const Harmonics harmonics{2 * l_max};
  values_.resize(Index{n_} * n_ * harmonics.size());
  for (const SpherePoint& point : sphere_quadrature(4 * l_max)) {
    const std::vector<double> y = harmonics(point.direction);
    for (int i = 0; i < std::ssize(values_); ++i) {
      values_[i] += point.weight * y[i % n_] * y[i / n_ % n_] * y[i / n_ / n_];
    }
  }
  clear_noise(values_);
}

std::vector<double> harmonic_rotation(int l_max, const Mat3& rotation) {
  const Harmonics harmonics{l_max};
  const Index n = harmonics.size();
  std::vector<double> matrix(n * n);
  for (const SpherePoint& point : sphere_quadrature(2 * l_max)) {
    const std::vector<double> rotated = harmonics(rotation * point.direction);
    const std::vector<double> y = harmonics(point.direction);
    for (Index i = 0; i < n * n; ++i) matrix[i] += point.weight * rotated[i % n] * y[i / n];
  }
  clear_noise(matrix);
  return matrix;
}

}  // namespace swell
