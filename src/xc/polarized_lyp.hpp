// The gradient correction of Lee, Yang and Parr with spin, the one that sees each spin's gradient.
// pw.x applies it also where one spin's density is negative, which libxc cannot do.
#pragma once

#include "xc/point.hpp"

namespace swell::xc {

/// Per volume. Miehlich, Savin, Stoll and Preuss, Chem. Phys. Lett. 157, 200 (1989).
template <class T>
T lyp_correction(T up, T down, T sigma_up, T sigma_mixed, T sigma_down) {
  constexpr double a = 0.04918;
  constexpr double b = 0.132;
  constexpr double c = 0.2533;
  constexpr double d = 0.349;
  const T rho = up + down;
  const T sigma = sigma_up + 2 * sigma_mixed + sigma_down;
  const T x = 1 / cbrt(rho);
  const T omega = exp(-c * x) / (1 + d * x) * x * x / (rho * rho * rho);
  const T delta = c * x + d * x / (1 + d * x);
  const T bracket = (47 - 7 * delta) / 18 * sigma - (45 - delta) / 18 * (sigma_up + sigma_down) -
                    (delta - 11) / 9 * (up * sigma_up + down * sigma_down) / rho;
  return -a * b * omega *
         (up * down * bracket - 4.0 / 3 * square(rho) * sigma_mixed - square(up) * sigma_down -
          square(down) * sigma_up);
}

inline void add_polarized_lyp(SpinDensity up, SpinDensity down, PointEnergy& point) {
  if (up.rho + down.rho <= gradient_threshold) return;
  using D = Dual<5>;
  const D e = lyp_correction(D::variable(up.rho, 0), D::variable(down.rho, 1),
                             D::variable(dot(up.gradient, up.gradient), 2),
                             D::variable(dot(up.gradient, down.gradient), 3),
                             D::variable(dot(down.gradient, down.gradient), 4));
  point.energy += e.value;
  point.slope[0].rho += e.slope[0];
  point.slope[1].rho += e.slope[1];
  point.slope[0].gradient += 2 * e.slope[2] * up.gradient + e.slope[3] * down.gradient;
  point.slope[1].gradient += 2 * e.slope[4] * down.gradient + e.slope[3] * up.gradient;
}

}  // namespace swell::xc
