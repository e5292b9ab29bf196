// The built-in functionals, as functions of dual numbers T, with the digits that pw.x uses.
// ρ is the density, ζ = (ρ↑ − ρ↓)/ρ, σ = |∇ρ|², and ε is an energy per electron.
#pragma once

#include "core/dual.hpp"
#include "xc/functional.hpp"

namespace swell::xc {

/// r_s = (3 / 4πρ)^⅓
template <class T>
SWELL_INLINE T wigner_seitz_radius(T rho) {
  return 0.6203504908994001 / cbrt(rho);
}

/// k_F = (9π/4)^⅓ / r_s
template <class T>
SWELL_INLINE T fermi_wave_number(T rs) {
  return 1.9191582926775128 / rs;
}

/// ε_x of the unpolarised gas.
template <class T>
SWELL_INLINE T slater(T rs) {
  return -3 / (4 * pi) * fermi_wave_number(rs);
}

/// ε_x(ζ) / ε_x(0) = [(1+ζ)^(4/3) + (1−ζ)^(4/3)] / 2, differentiated so as to be finite at ζ = ±1.
template <class T>
SWELL_INLINE T exchange_spin_factor(T zeta) {
  const double up = std::cbrt(1 + zeta.value);
  const double down = std::cbrt(1 - zeta.value);
  return zeta.through(((1 + zeta.value) * up + (1 - zeta.value) * down) / 2, 2.0 / 3 * (up - down));
}

/// f(ζ): the same, rescaled to run from 0 at ζ = 0 to 1 at ζ = ±1.
template <class T>
SWELL_INLINE T spin_interpolation(T zeta) {
  constexpr double cbrt_2 = 1.2599210498948732;
  return (exchange_spin_factor(zeta) - 1) / (cbrt_2 - 1);
}

// Perdew and Zunger, Phys. Rev. B 23, 5048 (1981).

struct PzFit {
  double A, B, C, D, gamma, beta1, beta2;

  template <class T>
  SWELL_INLINE T operator()(T rs) const {
    if (rs.value < 1) return (A + C * rs) * log(rs) + B + D * rs;
    return gamma / (1 + beta1 * sqrt(rs) + beta2 * rs);
  }
};

template <class T>
SWELL_INLINE T perdew_zunger(T rs) {
  return PzFit{0.0311, -0.048, 0.0020, -0.0116, -0.1423, 1.0529, 0.3334}(rs);
}

template <class T>
SWELL_INLINE T perdew_zunger(T rs, T zeta) {
  const T unpolarized = perdew_zunger(rs);
  const T polarized = PzFit{0.01555, -0.0269, 0.0007, -0.0048, -0.0843, 1.3981, 0.2611}(rs);
  return unpolarized + spin_interpolation(zeta) * (polarized - unpolarized);
}

// Perdew and Wang, Phys. Rev. B 45, 13244 (1992).

struct PwFit {
  double A, alpha1, beta1, beta2, beta3, beta4;

  template <class T>
  SWELL_INLINE T operator()(T rs) const {
    const T root = sqrt(rs);
    const T series = root * (beta1 + root * (beta2 + root * (beta3 + root * beta4)));
    return -2 * A * (1 + alpha1 * rs) * log(1 + 1 / (2 * A * series));
  }
};

template <class T>
SWELL_INLINE T perdew_wang(T rs) {
  return PwFit{0.031091, 0.21370, 7.5957, 3.5876, 1.6382, 0.49294}(rs);
}

template <class T>
SWELL_INLINE T perdew_wang(T rs, T zeta) {
  constexpr double curvature_of_f = 1.709921;  // f″(0)
  const T unpolarized = perdew_wang(rs);
  const T polarized = PwFit{0.015545, 0.20548, 14.1189, 6.1977, 3.3662, 0.62517}(rs);
  const T stiffness = -PwFit{0.016887, 0.11125, 10.357, 3.6231, 0.88026, 0.49671}(rs);
  const T zeta4 = square(square(zeta));
  return unpolarized + spin_interpolation(zeta) * (stiffness * (1 - zeta4) / curvature_of_f +
                                                   (polarized - unpolarized) * zeta4);
}

// Perdew, Burke and Ernzerhof, Phys. Rev. Lett. 77, 3865 (1996). PBEsol has other μ and β, and
// revPBE another κ.

/// ε_x (F − 1), with F = 1 + μs² / (1 + μs²/κ) and s = |∇ρ| / 2k_Fρ.
template <class T>
SWELL_INLINE T pbe_exchange(T rho, T sigma, double kappa, double mu) {
  const T rs = wigner_seitz_radius(rho);
  const T mu_s2 = mu * sigma / square(2 * fermi_wave_number(rs) * rho);
  return slater(rs) * mu_s2 / (1 + mu_s2 / kappa);
}

/// The correlation gradient corrections of PBE and PW91, per electron.
template <class T, class Phi>
struct CorrelationCorrection {
  T rs;
  /// ε_c of the uniform gas.
  T epsilon;
  /// From spin_scaling.
  Phi phi;
  /// (∇ρ / ρ)²
  T log_gradient_squared;

  /// t = |∇ρ| / 2φk_sρ, with k_s² = 4k_F/π.
  SWELL_INLINE T t_squared() const {
    return log_gradient_squared / (16 / pi * square(phi) * fermi_wave_number(rs));
  }

  /// H = γφ³ ln[1 + (β/γ) t² (1 + At²) / (1 + At² + A²t⁴)]
  SWELL_INLINE T pbe(double beta, double gamma) const {
    const T y = beta / gamma * t_squared();
    const Phi gamma_phi3 = gamma * phi * phi * phi;
    const T A_t2 = y / (exp(-epsilon / gamma_phi3) - 1);
    return gamma_phi3 * log(1 + y * (1 + A_t2) / (1 + A_t2 + square(A_t2)));
  }

  /// H₀ + H₁ of Perdew et al., Phys. Rev. B 46, 6671 (1992). libxc's is not quite pw.x's.
  SWELL_INLINE T pw91() const {
    constexpr double alpha = 0.09;
    constexpr double nu = 15.755920349483144;  // (16/π) (3π²)^⅓
    constexpr double C_x = -0.001667;
    constexpr double C_c0 = 0.004235;
    constexpr double beta = nu * C_c0;
    const T C_xc = (0.002568 + rs * (0.023266 + rs * 7.389e-6)) /
                   (1 + rs * (8.723 + rs * (0.472 + rs * 0.07389)));
    const T phi3_t2 = phi * phi * phi * t_squared();
    const T damping = exp(-400 / pi * phi * phi3_t2 / fermi_wave_number(rs));
    return pbe(beta, square(beta) / (2 * alpha)) +
           nu * (C_xc - C_x - C_c0 - 3 * C_x / 7) * phi3_t2 * damping;
  }
};

/// φ = [(1+ζ)^⅔ + (1−ζ)^⅔] / 2
SWELL_INLINE constexpr double spin_scaling() { return 1; }

template <class T>
SWELL_INLINE T spin_scaling(T zeta) {
  return (square(cbrt(1 + zeta)) + square(cbrt(1 - zeta))) / 2;
}

/// The parts of a functional as energies per volume; 0 for a part that is not built in.
/// `Zeta` is one argument, or none for the faster formula without spin.
class BuiltInFormulas {
 public:
  explicit BuiltInFormulas(const Functional& functional)
      : exchange_{functional.exchange},
        correlation_{functional.correlation},
        gradient_exchange_{functional.gradient_exchange},
        gradient_correlation_{functional.gradient_correlation} {}

  template <class T, class... Zeta>
  SWELL_INLINE T local(T rho, Zeta... zeta) const {
    const T rs = wigner_seitz_radius(rho);
    T epsilon = (slater(rs) * ... * exchange_spin_factor(zeta));
    if (exchange_ == LocalExchange::none) epsilon = 0;
    if (correlation_ == LocalCorrelation::pz) epsilon = epsilon + perdew_zunger(rs, zeta...);
    if (correlation_ == LocalCorrelation::pw) epsilon = epsilon + perdew_wang(rs, zeta...);
    return rho * epsilon;
  }

  template <class T>
  SWELL_INLINE T exchange_correction(T rho, T sigma) const {
    constexpr double pbe_mu = 0.2195149727645171;
    switch (gradient_exchange_) {
      case GradientExchange::pbe:
        return rho * pbe_exchange(rho, sigma, 0.804, pbe_mu);
      case GradientExchange::pbesol:
        return rho * pbe_exchange(rho, sigma, 0.804, 10.0 / 81);
      case GradientExchange::revpbe:
        return rho * pbe_exchange(rho, sigma, 1.245, pbe_mu);
      default:
        return 0;
    }
  }

  template <class T, class... Zeta>
  SWELL_INLINE T correlation_correction(T rho, T sigma, Zeta... zeta) const {
    const bool is_pbe = gradient_correlation_ == GradientCorrelation::pbe;
    const bool is_pbesol = gradient_correlation_ == GradientCorrelation::pbesol;
    const bool is_pw91 = gradient_correlation_ == GradientCorrelation::pw91;
    if (!is_pbe && !is_pbesol && !is_pw91) return 0;

    const T rs = wigner_seitz_radius(rho);
    const CorrelationCorrection<T, decltype(spin_scaling(zeta...))> H{
        rs, perdew_wang(rs, zeta...), spin_scaling(zeta...), sigma / square(rho)};
    if (is_pw91) return rho * H.pw91();
    // pw.x rounds γ when there is spin.
    constexpr double gamma = sizeof...(zeta) > 0 ? 0.031091 : (1 - std::numbers::ln2) / (pi * pi);
    return rho * H.pbe(is_pbe ? 0.06672455060314922 : 0.046, gamma);
  }

 private:
  LocalExchange exchange_;
  LocalCorrelation correlation_;
  GradientExchange gradient_exchange_;
  GradientCorrelation gradient_correlation_;
};

}  // namespace swell::xc
