#include "xc/evaluate.hpp"

#include "core/parallel.hpp"
#include "xc/formulas.hpp"
#include "xc/libxc.hpp"
#include "xc/point.hpp"

namespace swell {
namespace {

void check_arguments(const Executor& exec, const Functional& functional, const xc::Fields& fields) {
  const Index n_points = fields.rho.extent(0);
  const Index n_spins = fields.rho.extent(1);
  const auto fits = [&](auto view, auto extents) {
    return view.extents() == extents && view.memory() == exec.memory();
  };
  const Extents<2> scalars{n_points, n_spins};
  const Extents<3> vectors{n_points, 3, n_spins};
  const bool local_fields_fit = (n_spins == 1 || n_spins == 2) && fits(fields.rho, scalars) &&
                                fits(fields.de_drho, scalars) &&
                                fits(fields.energy, Extents<1>{n_points});
  const bool gradients_fit = fits(fields.gradient, vectors) && fits(fields.de_dgradient, vectors);
  if (!local_fields_fit || (functional.uses_gradient() && !gradients_fit)) {
    throw ArgumentError{
        "evaluate_xc: the fields must be on the executor's device and agree in their numbers of "
        "points and spins (1 or 2), and a GGA needs gradients"};
  }
}

void evaluate_built_in(const Executor& exec, xc::BuiltInFormulas formulas, xc::Fields fields) {
  if (fields.rho.extent(1) == 1) {
    parallel_for(exec, fields.energy.size(), [=] SWELL_KERNEL(Index i) {
      fields.write<1>(i, xc::unpolarized_point(formulas, fields.read(i, 0)));
    });
  } else {
    parallel_for(exec, fields.energy.size(), [=] SWELL_KERNEL(Index i) {
      fields.write<2>(i, xc::polarized_point(formulas, fields.read(i, 0), fields.read(i, 1)));
    });
  }
}

/// Between host and device; only the first index need be contiguous.
template <int Rank>
void copy(const Executor& exec, View<double, Rank> to, View<const double, Rank> from) {
  if constexpr (Rank == 1) {
    exec.copy(to.data(), from.data(), from.size() * sizeof(double));
  } else {
    for (Index i = 0; i < from.extent(Rank - 1); ++i) copy<Rank - 1>(exec, to[i], from[i]);
  }
}

/// libxc runs on the host alone.
void evaluate_on_host(const Executor& exec, const Functional& functional,
                      const xc::Fields& fields) {
  const Executor host = Executor::cpu();
  Array<double, 2> rho{host, fields.rho.extents()};
  Array<double, 3> gradient{host, fields.gradient.extents()};
  Array<double, 1> energy{host, fields.energy.extents()};
  Array<double, 2> de_drho{host, fields.de_drho.extents()};
  Array<double, 3> de_dgradient{host, fields.de_dgradient.extents()};
  copy<2>(exec, rho.view(), fields.rho);
  copy<3>(exec, gradient.view(), fields.gradient);
  exec.synchronize();
  xc::evaluate_with_libxc(functional, {rho.view(), gradient.view(), energy.view(), de_drho.view(),
                                       de_dgradient.view()});
  copy<1>(exec, fields.energy, energy.view());
  copy<2>(exec, fields.de_drho, de_drho.view());
  copy<3>(exec, fields.de_dgradient, de_dgradient.view());
  exec.synchronize();
}

}  // namespace

void evaluate_xc(const Executor& exec, const Functional& functional, MatrixView<const double> rho,
                 BatchView<const double> gradient, VectorView<double> energy,
                 MatrixView<double> de_drho, BatchView<double> de_dgradient) {
  if (needs_twin(exec)) {
    return gpu_twin<evaluate_xc>()(exec, functional, rho, gradient, energy, de_drho, de_dgradient);
  }
  xc::Fields fields{rho, {}, energy, de_drho, {}};
  if (functional.uses_gradient()) fields = {rho, gradient, energy, de_drho, de_dgradient};
  check_arguments(exec, functional, fields);

  if (!xc::needs_libxc(functional)) {
    evaluate_built_in(exec, xc::BuiltInFormulas{functional}, fields);
  } else if (exec.is_gpu()) {
    evaluate_on_host(exec, functional, fields);
  } else {
    xc::evaluate_with_libxc(functional, fields);
  }
}

}  // namespace swell
