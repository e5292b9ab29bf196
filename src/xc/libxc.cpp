#include "xc/libxc.hpp"

#include <xc.h>
#include <xc_funcs.h>

#include <array>
#include <stdexcept>

#include "xc/formulas.hpp"
#include "xc/polarized_lyp.hpp"

namespace swell::xc {
namespace {

/// The number that stands for a part which is absent or built in.
constexpr int no_id = 0;

int libxc_id(LocalCorrelation part) {
  if (part == LocalCorrelation::vwn) return XC_LDA_C_VWN;
  if (part == LocalCorrelation::lyp) return XC_GGA_C_LYP;
  return no_id;
}

int libxc_id(GradientExchange part) {
  if (part == GradientExchange::rpbe) return XC_GGA_X_RPBE;
  if (part == GradientExchange::b88) return XC_GGA_X_B88;
  if (part == GradientExchange::pw91) return XC_GGA_X_PW91;
  if (part == GradientExchange::wc) return XC_GGA_X_WC;
  if (part == GradientExchange::optx) return XC_GGA_X_OPTX;
  if (part == GradientExchange::pw86) return XC_GGA_X_PW86;
  if (part == GradientExchange::b86b) return XC_GGA_X_B86_MGC;
  return no_id;
}

int libxc_id(GradientCorrelation part) {
  if (part == GradientCorrelation::p86) return XC_GGA_C_P86;
  if (part == GradientCorrelation::lyp) return XC_GGA_C_LYP;
  return no_id;
}

/// ρ↑, ρ↓, ∇ρ↑·∇ρ↑, ∇ρ↑·∇ρ↓, ∇ρ↓·∇ρ↓
template <class T>
using Arguments = std::array<T, 5>;

/// For a part that depends on the gradient of the total density alone.
template <class T>
Arguments<T> arguments(T rho, T sigma, T zeta = 0) {
  return {rho * (1 + zeta) / 2, rho * (1 - zeta) / 2, sigma / 4, sigma / 4, sigma / 4};
}

/// One of libxc's functionals, as an energy per volume on dual numbers.
class LibxcPart {
 public:
  explicit LibxcPart(int id) : present_{id != no_id} {
    if (!present_) return;
    if (xc_func_init(&functional_, id, XC_POLARIZED) != 0) {
      throw std::runtime_error{"libxc lacks its functional number " + std::to_string(id)};
    }
    // Far below the thresholds of point.hpp, so that those decide.
    xc_func_set_dens_threshold(&functional_, 1e-18);
    // pw.x rounds Perdew's 1.745 × 0.11.
    if (id == XC_GGA_C_P86) xc_func_set_ext_params_name(&functional_, "_ftilde", 0.192);
  }
  LibxcPart(const LibxcPart&) = delete;
  LibxcPart& operator=(const LibxcPart&) = delete;
  ~LibxcPart() {
    if (present_) xc_func_end(&functional_);
  }

  bool is_present() const { return present_; }

  template <class T>
  T operator()(const Arguments<T>& x) const {
    if (!present_) return 0;
    Arguments<double> values{};
    for (int i = 0; i < 5; ++i) values[i] = x[i].value;
    double epsilon = 0;
    Arguments<double> slopes{};
    if (functional_.info->family == XC_FAMILY_LDA) {
      xc_lda_exc_vxc(&functional_, 1, values.data(), &epsilon, slopes.data());
    } else {
      xc_gga_exc_vxc(&functional_, 1, values.data(), &values[2], &epsilon, slopes.data(),
                     &slopes[2]);
    }
    T e = epsilon * (values[0] + values[1]);
    for (int i = 0; i < 5; ++i) e = e + x[i].through(0, slopes[i]);
    return e;
  }

  /// libxc's GGAs include their local part; this is the rest.
  template <class T>
  T gradient_correction(const Arguments<T>& x) const {
    return (*this)(x) - (*this)(Arguments<T>{x[0], x[1], 0, 0, 0});
  }

 private:
  bool present_;
  xc_func_type functional_{};
};

/// BuiltInFormulas, completed by libxc.
class AllFormulas {
 public:
  explicit AllFormulas(const Functional& functional)
      : built_in_{functional},
        correlation_{libxc_id(functional.correlation)},
        gradient_exchange_{libxc_id(functional.gradient_exchange)},
        gradient_correlation_{libxc_id(functional.gradient_correlation)},
        is_optx_{functional.gradient_exchange == GradientExchange::optx},
        is_lyp_{functional.gradient_correlation == GradientCorrelation::lyp} {}

  template <class T, class... Zeta>
  T local(T rho, Zeta... zeta) const {
    return built_in_.local(rho, zeta...) + correlation_(arguments(rho, T{0}, zeta...));
  }

  template <class T>
  T exchange_correction(T rho, T sigma) const {
    if (!gradient_exchange_.is_present()) return built_in_.exchange_correction(rho, sigma);
    const T whole = gradient_exchange_(arguments(rho, sigma));
    return is_optx_ ? whole : whole - rho * slater(wigner_seitz_radius(rho));
  }

  template <class T, class... Zeta>
  T correlation_correction(T rho, T sigma, Zeta... zeta) const {
    if (is_lyp_ && sizeof...(zeta) > 0) return 0;  // add_polarized_lyp has it.
    return built_in_.correlation_correction(rho, sigma, zeta...) +
           gradient_correlation_.gradient_correction(arguments(rho, sigma, zeta...));
  }

 private:
  BuiltInFormulas built_in_;
  LibxcPart correlation_;
  LibxcPart gradient_exchange_;
  LibxcPart gradient_correlation_;
  bool is_optx_;
  bool is_lyp_;
};

}  // namespace

bool needs_libxc(const Functional& functional) {
  return libxc_id(functional.correlation) != no_id ||
         libxc_id(functional.gradient_exchange) != no_id ||
         libxc_id(functional.gradient_correlation) != no_id;
}

void evaluate_with_libxc(const Functional& functional, const Fields& fields) {
  const AllFormulas formulas{functional};
#pragma omp parallel for schedule(static, 1024)
  for (Index i = 0; i < fields.energy.size(); ++i) {
    if (fields.rho.extent(1) == 1) {
      fields.write<1>(i, unpolarized_point(formulas, fields.read(i, 0)));
    } else {
      const SpinDensity up = fields.read(i, 0);
      const SpinDensity down = fields.read(i, 1);
      PointEnergy point = polarized_point(formulas, up, down);
      if (functional.gradient_correlation == GradientCorrelation::lyp)
        add_polarized_lyp(up, down, point);
      fields.write<2>(i, point);
    }
  }
}

}  // namespace swell::xc
