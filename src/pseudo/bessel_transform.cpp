// The sum over the mesh is split at qr = 3. Inside, j_l is its power series, so the sum needs only
// the integrand's moments, which change little from one q to the next. Outside, j_l follows from
// sin qr and cos qr by upward recurrence, and these from the previous q by a rotation.
#include "pseudo/bessel_transform.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace swell {
namespace {

/// Beyond it, the recurrence up to l = 6 magnifies rounding errors less than tenfold.
constexpr double series_limit = 3;
/// The first term left out is below 1e-21.
constexpr int series_terms = 16;
/// Rounding errors build up over this many rotations.
constexpr Index q_per_sweep = 256;

using Series = std::array<double, series_terms>;

/// The c_k of j_l(x) = x^l Σ_k c_k x^(2k).
Series bessel_series(int l) {
  Series c{1};
  for (int k = 1; k <= l; ++k) c[0] /= 2 * k + 1;
  for (int k = 1; k < series_terms; ++k) c[k] = -c[k - 1] / (2 * k * (2 * (l + k) + 1));
  return c;
}

double power(double x, int n) {
  double product = 1;
  for (int i = 0; i < n; ++i) product *= x;
  return product;
}

/// Σ_i f_i j_l(q r_i) over the points added so far, for q r_i < series_limit.
class InnerSum {
 public:
  explicit InnerSum(int l) : l_{l}, coefficients_{bessel_series(l)} {}

  void add(double f, double r, const Series& even_powers_of_r) {
    const double weight = f * power(r, l_);
    for (int k = 0; k < series_terms; ++k) moments_[k] += weight * even_powers_of_r[k];
  }

  double at(double q) const {
    double sum = 0;
    for (int k = series_terms - 1; k >= 0; --k)
      sum = sum * (q * q) + coefficients_[k] * moments_[k];
    return sum * power(q, l_);
  }

 private:
  int l_;
  Series coefficients_;
  /// Σ_i f_i r_i^(l + 2k)
  Series moments_{};
};

Series even_powers(double r) {
  Series powers{1};
  for (int k = 1; k < series_terms; ++k) powers[k] = powers[k - 1] * (r * r);
  return powers;
}

/// exp(iqr) at each point.
struct Phases {
  Phases(const RadialFunction& r, double q) : cos(r.size()), sin(r.size()) {
    for (std::size_t i = 0; i < r.size(); ++i) {
      const double angle = q * r[i];
      cos[i] = std::cos(angle);
      sin[i] = std::sin(angle);
    }
  }

  void rotate(const Phases& by, Index first) {
    const Index last = std::ssize(cos);
#pragma omp simd
    for (Index i = first; i < last; ++i) {
      const double next_cos = cos[i] * by.cos[i] - sin[i] * by.sin[i];
      sin[i] = sin[i] * by.cos[i] + cos[i] * by.sin[i];
      cos[i] = next_cos;
    }
  }

  RadialFunction cos;
  RadialFunction sin;
};

/// j[l][i] = j_l(q r_i) for i ≥ first.
void fill_bessel(std::vector<RadialFunction>& j, const Phases& phases,
                 const RadialFunction& inverse_r, double q, Index first) {
  const Index last = std::ssize(inverse_r);
  const double inverse_q = 1 / q;
#pragma omp simd
  for (Index i = first; i < last; ++i) j[0][i] = phases.sin[i] * inverse_q * inverse_r[i];
  if (j.size() == 1) return;
#pragma omp simd
  for (Index i = first; i < last; ++i) {
    j[1][i] = (j[0][i] - phases.cos[i]) * inverse_q * inverse_r[i];
  }
  for (int l = 1; l + 1 < std::ssize(j); ++l) {
#pragma omp simd
    for (Index i = first; i < last; ++i) {
      j[l + 1][i] = (2 * l + 1) * inverse_q * inverse_r[i] * j[l][i] - j[l - 1][i];
    }
  }
}

/// Σ a_i b_i for first ≤ i < b's size. Many partial sums hide the latency of the addition.
double outer_sum(const RadialFunction& a, const RadialFunction& b, Index first) {
  constexpr int lanes = 16;
  std::array<double, lanes> partial{};
  const Index last = std::ssize(b);
  Index i = first;
  for (; i + lanes <= last; i += lanes) {
#pragma omp simd
    for (int lane = 0; lane < lanes; ++lane) partial[lane] += a[i + lane] * b[i + lane];
  }
  double sum = 0;
  for (; i < last; ++i) sum += a[i] * b[i];
  for (const double part : partial) sum += part;
  return sum;
}

/// What all sweeps share. The integrands hold their weights.
struct Transform {
  const std::vector<BesselIntegrand>& integrands;
  const RadialFunction& r;
  RadialFunction inverse_r;
  Phases step_down;
  int l_max;
  double step;
  Index n_q;

  /// Fills q = last − 1 down to first, so that points only ever move into the inner sums.
  void sweep(Index first, Index last, std::vector<double>& tables) const {
    const Index n_integrands = std::ssize(integrands);
    std::vector<InnerSum> inner;
    inner.reserve(n_integrands);
    for (const auto& integrand : integrands) inner.emplace_back(integrand.l);
    std::vector<RadialFunction> j(l_max + 1, RadialFunction(r.size()));
    Phases phases{r, static_cast<double>(last - 1) * step};
    Index split = 0;
    for (Index i_q = last - 1; i_q >= first; --i_q) {
      const double q = static_cast<double>(i_q) * step;
      for (; split < std::ssize(r) && q * r[split] < series_limit; ++split) {
        const Series powers = even_powers(r[split]);
        for (Index n = 0; n < n_integrands; ++n) {
          inner[n].add(integrands[n].f[split], r[split], powers);
        }
      }
      if (q > 0) fill_bessel(j, phases, inverse_r, q, split);
      for (Index n = 0; n < n_integrands; ++n) {
        const auto& [l, f] = integrands[n];
        tables[n * n_q + i_q] = inner[n].at(q) + outer_sum(f, j[l], split);
      }
      phases.rotate(step_down, split);
    }
  }
};

}  // namespace

std::vector<double> bessel_transform(const RadialMesh& mesh, Index n_points,
                                     std::vector<BesselIntegrand> integrands, double step,
                                     Index n_q) {
  if (integrands.empty()) return {};
  const auto weights = integration_weights(mesh, n_points);
  int l_max = 0;
  for (auto& integrand : integrands) {
    l_max = std::max(l_max, integrand.l);
    for (Index i = 0; i < n_points; ++i) integrand.f[i] *= 4 * pi * weights[i];
  }
  const RadialFunction r(mesh.r.begin(), mesh.r.begin() + n_points);
  RadialFunction inverse_r(n_points);
  for (Index i = 0; i < n_points; ++i) inverse_r[i] = r[i] > 0 ? 1 / r[i] : 0;
  const Transform transform{integrands, r, inverse_r, Phases{r, -step}, l_max, step, n_q};

  std::vector<double> tables(integrands.size() * n_q);
#pragma omp parallel for schedule(dynamic)
  for (Index first = 0; first < n_q; first += q_per_sweep) {
    transform.sweep(first, std::min(first + q_per_sweep, n_q), tables);
  }
  return tables;
}

}  // namespace swell
