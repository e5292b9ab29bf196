// Real spherical harmonics. Y_lm, for m = −l…l, has the index l² + l + m; m > 0 goes with
// cos mφ and m < 0 with sin |m|φ.
#pragma once

#include <vector>

#include "core/vec3.hpp"

namespace swell {

SWELL_INLINE constexpr int harmonic_index(int l, int m) { return l * l + l + m; }

/// All Y_lm up to some l, for kernels too.
class Harmonics {
 public:
  /// Enough for products of two f functions.
  static constexpr int highest_l = 6;
  static constexpr int most = (highest_l + 1) * (highest_l + 1);

  explicit Harmonics(int l_max);

  SWELL_INLINE int size() const { return (l_max_ + 1) * (l_max_ + 1); }

  /// Fills y[0…size) for a unit vector, whose components may be dual numbers.
  template <class T>
  SWELL_INLINE void evaluate(const Triple<T>& u, T* y) const {
    T cosine{1.0};  // Re (x + iy)^m = sinᵐθ cos mφ
    T sine{0.0};
    for (int m = 0; m <= l_max_; ++m) {
      T below{0.0};
      T legendre{1.0};  // P_l^m / ((2m−1)!! sinᵐθ)
      for (int l = m; l <= l_max_; ++l) {
        const T polar = norms_[harmonic_index(l, m)] * legendre;
        y[harmonic_index(l, -m)] = polar * sine;
        y[harmonic_index(l, m)] = polar * cosine;
        const T above = ((2.0 * l + 1) * (u.z * legendre) - (1.0 * l + m) * below) / (l + 1.0 - m);
        below = legendre;
        legendre = above;
      }
      const T next_cosine = cosine * u.x - sine * u.y;
      sine = sine * u.x + cosine * u.y;
      cosine = next_cosine;
    }
  }

  std::vector<double> operator()(Vec3 unit_vector) const;

 private:
  int l_max_;
  double norms_[most]{};
};

/// Directions whose weights sum to 4π.
struct SpherePoint {
  Vec3 direction;
  double weight;
};

/// Gauss-Legendre in cos θ times equal steps in φ; exact for harmonics up to l = order.
std::vector<SpherePoint> sphere_quadrature(int order);

/// ∫ Y_a Y_b Y_c dΩ, for a and b up to l_max and c up to 2 l_max.
class GauntCoefficients {
 public:
  explicit GauntCoefficients(int l_max);
  double operator()(int a, int b, int c) const { return values_[a + n_ * (b + n_ * c)]; }

 private:
  int n_;
  std::vector<double> values_;
};

/// The matrix D, with first index fastest, for which Y_a(R r) = Σ_b D(a, b) Y_b(r).
std::vector<double> harmonic_rotation(int l_max, const Mat3& rotation);

}  // namespace swell
