#include "hamiltonian/exchange_correlation.hpp"

#include "core/parallel.hpp"
#include "hamiltonian/local_frame.hpp"
#include "linalg/vector_ops.hpp"
#include "pseudo/form_factors.hpp"
#include "xc/evaluate.hpp"

namespace swell {
namespace {

/// The fields are at this rank's points; the energy is that of all.
struct XcFields {
  double energy;
  /// ρ_σ and ∇ρ_σ, core included.
  RealField rho;
  RealField gradient;
  /// h = ∂e/∂∇ρ_σ
  RealField h;
  /// v = ∂e/∂ρ_σ − ∇·h
  RealField potential;
  /// With noncollinear moments: the direction of spin up at each point.
  Array<Vec3> frame;
};

ReciprocalField spin_densities(const Density& rho, VectorView<const Complex<double>> core) {
  ReciprocalField result{rho.field.executor(), rho.field.extents()};
  const auto of_spin = result.view();
  const auto field = rho.field.view();
  parallel_for(result.executor(), result.extents(), [=] SWELL_KERNEL(Index g, Index spin) {
    const Complex<double> total = field(g, 0) + core[g];
    of_spin(g, spin) =
        field.extent(1) == 1 ? total : 0.5 * (total + (spin == 0 ? field(g, 1) : -field(g, 1)));
  });
  return result;
}

/// Sets ρ± and the frame.
void split_along_moments(const GridShare& grid, const Density& rho, const ReciprocalField& core,
                         Vec3 axis, XcFields& xc) {
  const Executor& exec = core.executor();
  ReciprocalField with_core = rho.field.copy();
  linalg::axpy(exec, 1.0, core.view()[0], with_core.view()[0]);
  const RealField values = grid.to_real(with_core.view());
  xc.rho = {exec, {grid.n_points(), 2}};
  xc.frame = {exec, {grid.n_points()}};
  const auto n = values.view();
  const auto of_spin = xc.rho.view();
  const auto frame = xc.frame.view();
  parallel_for(exec, grid.n_points(), [=] SWELL_KERNEL(Index i) {
    const LocalFrame local = local_frame({n(i, 1), n(i, 2), n(i, 3)}, axis);
    of_spin(i, 0) = (n(i, 0) + local.mu) / 2;
    of_spin(i, 1) = (n(i, 0) - local.mu) / 2;
    frame[i] = local.direction;
  });
}

/// Adds (V, B).
void add_along_moments(const XcFields& xc, MatrixView<double> total) {
  const auto v = xc.potential.view();
  const auto frame = xc.frame.view();
  parallel_for(xc.frame.executor(), frame.size(), [=] SWELL_KERNEL(Index i) {
    total(i, 0) += (v(i, 0) + v(i, 1)) / 2;
    for (int c = 0; c < 3; ++c) total(i, 1 + c) += frame[i][c] * (v(i, 0) - v(i, 1)) / 2;
  });
}

XcFields evaluate(const Basis& basis, const Functional& functional, const Density& rho,
                  const ReciprocalField& core, Vec3 axis) {
  const GridShare& grid = basis.dense_share();
  const Executor& exec = basis.executor();
  const Index n_points = grid.n_points();
  const bool is_noncollinear = rho.field.extent(1) == 4;
  const Index n_spins = is_noncollinear ? 2 : rho.field.extent(1);
  XcFields xc{.potential{exec, {n_points, n_spins}}};
  ReciprocalField coefficients;
  if (is_noncollinear) {
    split_along_moments(grid, rho, core, axis, xc);
    if (functional.uses_gradient()) coefficients = grid.to_reciprocal(xc.rho.view());
  } else {
    coefficients = spin_densities(rho, core.view()[0]);
    xc.rho = grid.to_real(coefficients.view());
  }
  if (functional.uses_gradient()) {
    xc.gradient = grid.gradient(coefficients.view());
    xc.h = {exec, xc.gradient.extents()};
  }

  Array<double> energy_density{exec, {n_points}};
  const auto e = energy_density.view();
  const auto vectors = [&](RealField& field) {
    return field.view().reshaped(n_points, 3, field.extent(1) / 3);
  };
  evaluate_xc(exec, functional, xc.rho.view(), vectors(xc.gradient), e, xc.potential.view(),
              vectors(xc.h));
  // With noncollinear moments pw.x gives a negative density the energy of |ρ|.
  const auto n = xc.rho.view();
  xc.energy = grid.integral(sum_over<double>(exec, n_points, [=] SWELL_KERNEL(Index i) {
    return is_noncollinear && n(i, 0) + n(i, 1) < 0 ? -e[i] : e[i];
  }));
  if (functional.uses_gradient()) {
    linalg::axpy(exec, -1.0, grid.divergence(xc.h.view()).view(), xc.potential.view());
  }
  return xc;
}

/// What the core charge feels.
ReciprocalField mean_potential(const Basis& basis, const XcFields& xc) {
  return spin_average(basis.executor(),
                      basis.dense_share().to_reciprocal(xc.potential.view()).view());
}

/// ∫ Σ_σ (v_σ ρ_σ 1 + h_σ ⊗ ∇ρ_σ)
Mat3 density_flux(const Basis& basis, const XcFields& xc) {
  const auto v = xc.potential.view(), rho = xc.rho.view();
  const auto h = xc.h.view(), gradient = xc.gradient.view();
  const Mat3 sum = sum_over<Mat3>(basis.executor(), v.extent(0), [=] SWELL_KERNEL(Index i) {
    Mat3 flux{};
    for (Index spin = 0; spin < v.extent(1); ++spin)
      flux += v(i, spin) * rho(i, spin) * identity3();
    for (Index x = 0; x < h.extent(1); x += 3) {
      flux += outer({h(i, x), h(i, x + 1), h(i, x + 2)},
                    {gradient(i, x), gradient(i, x + 1), gradient(i, x + 2)});
    }
    return flux;
  });
  return basis.dense_share().integral(sum);
}

}  // namespace

ExchangeCorrelation::ExchangeCorrelation(const Basis& basis, const Ions& ions,
                                         Functional functional)
    : DensityTerm{basis}, functional_{std::move(functional)}, axis_{common_axis(ions)} {
  for (int s = 0; s < ions.n_species() && !cores_; ++s) {
    if (ions.pseudo(s).core_density.empty()) continue;
    cores_.emplace(basis, ions, form_factors(basis, ions, core_density_table));
  }
  core_density_ =
      cores_ ? cores_->field() : ReciprocalField::zeros(basis.executor(), {basis.dense().n_g(), 1});
}

double ExchangeCorrelation::add_potential(const Density& rho, Potential& total) const {
  const XcFields xc = evaluate(basis(), functional_, rho, core_density_, axis_);
  if (basis().n_fields() == 4) {
    add_along_moments(xc, total.local.view());
  } else {
    linalg::axpy(basis().executor(), 1.0, xc.potential.view(), total.local.view());
  }
  return xc.energy;
}

/// The core charges move in the potential.
void ExchangeCorrelation::add_forces(const State& state, Forces& forces) const {
  if (!cores_) return;
  const XcFields xc = evaluate(basis(), functional_, state.rho, core_density_, axis_);
  forces += cores_->forces(mean_potential(basis(), xc).view()[0]);
}

/// ∂E/∂ε = (E − ∫ v ρ) 1 − ∫ h ⊗ ∇ρ, and the change in the form factors of the cores.
Mat3 ExchangeCorrelation::strain_derivative(const State& state) const {
  const XcFields xc = evaluate(basis(), functional_, state.rho, core_density_, axis_);
  Mat3 derivative = xc.energy * identity3() - density_flux(basis(), xc);
  if (cores_) derivative += cores_->strain_derivative(mean_potential(basis(), xc).view()[0]);
  return derivative;
}

}  // namespace swell
