// One grid point: where pw.x applies each part of a functional, and the chain rule.
// `Formulas` has the interface of BuiltInFormulas (formulas.hpp).
#pragma once

#include "core/dual.hpp"
#include "core/vec3.hpp"
#include "core/view.hpp"

namespace swell::xc {

/// Below these densities the local part, and most gradient corrections, are zero.
inline constexpr double local_threshold = 1e-10;
inline constexpr double gradient_threshold = 1e-6;

struct SpinDensity {
  double rho = 0;
  Vec3 gradient{};
};

/// e, with its derivatives with respect to each spin's ρ and ∇ρ.
struct PointEnergy {
  double energy = 0;
  SpinDensity slope[2];

  /// Adds ∂/∂ρ↑ and ∂/∂ρ↓ of a function whose first variables are ρ and ζ.
  template <int N>
  SWELL_INLINE void add_spin_slopes(const Dual<N>& e, double rho, double zeta) {
    slope[0].rho += e.slope[0] + e.slope[1] * (1 - zeta) / rho;
    slope[1].rho += e.slope[0] - e.slope[1] * (1 + zeta) / rho;
  }
};

/// The arguments of evaluate_xc.
struct Fields {
  MatrixView<const double> rho;
  BatchView<const double> gradient;
  VectorView<double> energy;
  MatrixView<double> de_drho;
  BatchView<double> de_dgradient;

  SWELL_INLINE SpinDensity read(Index i, int spin) const {
    if (gradient.extent(1) == 0) return {rho(i, spin)};
    return {rho(i, spin), {gradient(i, 0, spin), gradient(i, 1, spin), gradient(i, 2, spin)}};
  }

  template <int Spins>
  SWELL_INLINE void write(Index i, const PointEnergy& point) const {
    energy[i] = point.energy;
    for (int spin = 0; spin < Spins; ++spin) {
      de_drho(i, spin) = point.slope[spin].rho;
      if (gradient.extent(1) == 0) continue;
      for (int axis = 0; axis < 3; ++axis) {
        de_dgradient(i, axis, spin) = point.slope[spin].gradient[axis];
      }
    }
  }
};

/// A negative density gets the potential of |ρ|, and minus its energy.
template <class Formulas>
SWELL_INLINE PointEnergy unpolarized_point(const Formulas& formulas, SpinDensity total) {
  using D = Dual<2>;
  const D rho = D::variable(std::abs(total.rho), 0);
  const D sigma = D::variable(dot(total.gradient, total.gradient), 1);
  if (rho.value <= local_threshold) return {};

  D e = formulas.local(rho);
  if (rho.value > gradient_threshold && sigma.value > 1e-10) {
    e = e + formulas.exchange_correction(rho, sigma) + formulas.correlation_correction(rho, sigma);
  }
  return {total.rho < 0 ? -e.value : e.value, {{e.slope[0], 2 * e.slope[1] * total.gradient}}};
}

SWELL_INLINE double capped(double x, double limit) {
  return x > limit ? limit : x < -limit ? -limit : x;
}

template <class Formulas>
SWELL_INLINE void add_local_part(const Formulas& formulas, double up, double down,
                                 PointEnergy& point) {
  using D = Dual<2>;
  const double rho = std::abs(up + down);
  if (rho <= local_threshold) return;
  const double zeta = capped((up - down) / rho, 1);
  const D e = formulas.local(D::variable(rho, 0), D::variable(zeta, 1));
  point.energy += up + down < 0 ? -e.value : e.value;
  point.add_spin_slopes(e, rho, zeta);
}

/// Spin scaling: E_x[ρ↑, ρ↓] = (E_x[2ρ↑] + E_x[2ρ↓]) / 2.
template <class Formulas>
SWELL_INLINE void add_exchange_correction(const Formulas& formulas, SpinDensity density, int spin,
                                          PointEnergy& point) {
  using D = Dual<2>;
  const D rho = D::variable(density.rho, 0);
  const D sigma = D::variable(dot(density.gradient, density.gradient), 1);
  if (rho.value <= local_threshold || sigma.value <= square(local_threshold)) return;
  const D e = formulas.exchange_correction(2 * rho, 4 * sigma) / 2;
  point.energy += e.value;
  point.slope[spin].rho += e.slope[0];
  point.slope[spin].gradient += 2 * e.slope[1] * density.gradient;
}

template <class Formulas>
SWELL_INLINE void add_correlation_correction(const Formulas& formulas, SpinDensity up,
                                             SpinDensity down, PointEnergy& point) {
  using D = Dual<3>;
  const double rho = up.rho + down.rho;
  const Vec3 gradient = up.gradient + down.gradient;
  const double sigma = dot(gradient, gradient);
  if (rho <= gradient_threshold || sigma <= square(gradient_threshold)) return;
  // pw.x gives up where |ζ| > 1. An empty spin's rounding errors must not count as that.
  if (std::abs(up.rho - down.rho) > (1 + 1e-9) * rho) return;
  // The derivative with respect to ζ diverges at ±1.
  const double zeta = capped((up.rho - down.rho) / rho, 1 - gradient_threshold);
  const D e = formulas.correlation_correction(D::variable(rho, 0), D::variable(sigma, 2),
                                              D::variable(zeta, 1));
  point.energy += e.value;
  point.add_spin_slopes(e, rho, zeta);
  for (SpinDensity& slope : point.slope) slope.gradient += 2 * e.slope[2] * gradient;
}

/// With every call inlined, PBE takes a third less time on the CPU.
template <class Formulas>
[[gnu::flatten]] SWELL_INLINE PointEnergy polarized_point(const Formulas& formulas, SpinDensity up,
                                                          SpinDensity down) {
  PointEnergy point;
  add_local_part(formulas, up.rho, down.rho, point);
  if (up.rho + down.rho <= local_threshold) return point;
  add_exchange_correction(formulas, up, 0, point);
  add_exchange_correction(formulas, down, 1, point);
  add_correlation_correction(formulas, up, down, point);
  return point;
}

}  // namespace swell::xc
