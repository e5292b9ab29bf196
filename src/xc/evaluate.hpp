// The exchange-correlation energy density and its derivatives, point by point.
#pragma once

#include "core/executor.hpp"
#include "xc/functional.hpp"

namespace swell {

/// Overwrites the outputs; the potential is ∂e/∂ρ_σ − ∇·(∂e/∂∇ρ_σ). Low and negative
/// densities are treated as pw.x treats them.
///   rho           (point, spin): the total, or up and down; core charge included
///   gradient      (point, 3, spin): ∇ρ_σ; an LDA ignores it
///   energy        e, per volume
///   de_drho       shaped like rho
///   de_dgradient  shaped like gradient; an LDA leaves it alone
void evaluate_xc(const Executor& exec, const Functional& functional, MatrixView<const double> rho,
                 BatchView<const double> gradient, VectorView<double> energy,
                 MatrixView<double> de_drho, BatchView<double> de_dgradient);

}  // namespace swell
