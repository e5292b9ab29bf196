// Semilocal exchange-correlation functionals, under pw.x's names.
#pragma once

#include <string>

namespace swell {

enum class LocalExchange { none, slater };
enum class LocalCorrelation { none, pz, pw, vwn, lyp };
enum class GradientExchange { none, pbe, pbesol, revpbe, rpbe, b88, pw91, wc, optx, pw86, b86b };
enum class GradientCorrelation { none, pbe, pbesol, p86, pw91, lyp };

/// The sum of four parts. The gradient corrections vanish for a uniform density, except OPTX,
/// which brings its own local exchange.
struct Functional {
  /// The same for every spelling: "PBE", or four words where there is no short name.
  std::string name = "PZ";
  LocalExchange exchange = LocalExchange::slater;
  LocalCorrelation correlation = LocalCorrelation::pz;
  GradientExchange gradient_exchange = GradientExchange::none;
  GradientCorrelation gradient_correlation = GradientCorrelation::none;

  bool uses_gradient() const {
    return gradient_exchange != GradientExchange::none ||
           gradient_correlation != GradientCorrelation::none;
  }
  friend bool operator==(const Functional&, const Functional&) = default;
};

/// From input_dft or a UPF header: a short name ("PBE") or a list of parts ("SLA PW PBX PBC").
/// Throws InputError, without a location, for an unknown or unsupported one.
Functional parse_functional(const std::string& text);

}  // namespace swell
