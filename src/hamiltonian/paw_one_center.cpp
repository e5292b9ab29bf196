#include "hamiltonian/paw_one_center.hpp"

#include "core/parallel.hpp"
#include "core/timer.hpp"
#include "hamiltonian/augmentation_charges.hpp"
#include "hamiltonian/local_frame.hpp"
#include "hamiltonian/paw_moments.hpp"
#include "linalg/gemm.hpp"
#include "linalg/vector_ops.hpp"
#include "xc/evaluate.hpp"

namespace swell {
namespace {

using linalg::Op;

/// The exchange-correlation energy of one side of some atoms' spheres. Its derivative runs back
/// through the same linear steps, so that D_ij is exactly the gradient of the energy as summed.
/// Coefficients are (function, atom, spin).
struct SphereXc {
  const Executor& exec;
  const Functional& functional;
  const PawTables& tables;
  VectorView<const AtomicShapes::Function> functions;
  Side side;

  int n_components() const { return functional.uses_gradient() ? n_field_components : 1; }

  /// n(r, lm, atom, factor, spin), each with a share of the core.
  Array<double, 5> radial_densities(BatchView<const double> c, Side part, double core_share) const {
    const auto radial = tables.radial.view()[part];
    const auto core = tables.core.view()[side];
    const auto function = functions;
    const Index n_atoms = c.extent(1);
    const Index n_spins = c.extent(2);
    Array<double, 5> result{
        exec, {core.extent(0), tables.angular.extent(0), n_atoms, n_radial_factors, n_spins}};
    const auto n = result.view();
    parallel_for(exec, n.extent(0), n.extent(1) * n_radial_factors, n_atoms * n_spins,
                 [=] SWELL_KERNEL(Index r, Index lm_and_factor, Index column) {
                   const Index lm = lm_and_factor / n_radial_factors,
                               factor = lm_and_factor % n_radial_factors;
                   const Index atom = column % n_atoms, spin = column / n_atoms;
                   double sum = lm == 0 ? core_share * core(r, factor) : 0;
                   for (Index f = 0; f < function.size(); ++f) {
                     if (function[f].lm == lm)
                       sum += c(f, atom, spin) * radial(r, factor, function[f].radial);
                   }
                   n(r, lm, atom, factor, spin) = sum;
                 });
    return result;
  }

  /// Turns fields(r, direction, atom, component, spin) into the derivatives of ±E_xc with respect
  /// to them, and returns that energy.
  double evaluate(Array<double, 5>& fields) const {
    const Index n_points = fields.view().stride(3);
    const auto in = fields.view().reshaped(n_points, n_components(), fields.extent(4));
    Array<double, 3> derivatives{exec, in.extents()};
    const auto out = derivatives.view();
    Array<double> energy_density{exec, {n_points}};
    const auto e = energy_density.view();
    const auto values = [](BatchView<double> all) {
      return MatrixView<double>{
          all.data(), {all.extent(0), all.extent(2)}, {1, all.stride(2)}, all.memory()};
    };
    const auto gradients = [&](BatchView<double> all) {
      return functional.uses_gradient() ? all.slice(1, 1, 3) : BatchView<double>{};
    };
    evaluate_xc(exec, functional, values(in), gradients(in), e, values(out), gradients(out));

    const auto weights = tables.weights.view().flat();
    const double sign = side == all_electron ? 1 : -1;
    return sum_over<double>(exec, n_points, [=] SWELL_KERNEL(Index i) {
      const double weight = sign * weights[i % weights.size()];
      for (Index spin = 0; spin < in.extent(2); ++spin) {
        for (Index x = 0; x < in.extent(1); ++x) in(i, x, spin) = weight * out(i, x, spin);
      }
      return weight * e[i];
    });
  }

  /// The adjoint of radial_densities.
  void add_radial_integrals(View<const double, 5> v, Side part,
                            BatchView<double> derivatives) const {
    const auto radial = tables.radial.view()[part];
    const auto function = functions;
    for_each_team(exec, {.teams = derivatives.size(), .threads = 128}, [=] SWELL_KERNEL(Team team) {
      const Index f = team.index() % function.size(), column = team.index() / function.size();
      const Index atom = column % derivatives.extent(1), spin = column / derivatives.extent(1);
      if (function[f].lm >= v.extent(1)) return;
      const double integral = team.sum<double>(v.extent(0), [&](Index r) {
        double sum = 0;
        for (int factor = 0; factor < n_radial_factors; ++factor) {
          sum += v(r, function[f].lm, atom, factor, spin) * radial(r, factor, function[f].radial);
        }
        return sum;
      });
      if (team.is_leader()) derivatives(f, atom, spin) += integral;
    });
  }

  /// fields(r, direction, atom, component, spin), with the first `count` components.
  Array<double, 5> on_points(const Array<double, 5>& radial, int count) const {
    Array<double, 5> fields{
        exec,
        {radial.extent(0), tables.angular.extent(1), radial.extent(2), count, radial.extent(4)}};
    for (Index spin = 0; spin < radial.extent(4); ++spin) {
      for (int x = 0; x < count; ++x) {
        linalg::gemm(exec, Op::none, Op::none, 1, radial.view()[spin][radial_factor_of(x)],
                     tables.angular.view().slice(2, x, 1), 0, fields.view()[spin][x]);
      }
    }
    return fields;
  }

  /// The adjoint of on_points.
  Array<double, 5> from_points(View<const double, 5> fields) const {
    auto radial =
        Array<double, 5>::zeros(exec, {fields.extent(0), tables.angular.extent(0), fields.extent(2),
                                       n_radial_factors, fields.extent(4)});
    for (Index spin = 0; spin < fields.extent(4); ++spin) {
      for (int x = 0; x < fields.extent(3); ++x) {
        linalg::gemm(exec, Op::none, Op::adjoint, 1, fields[spin][x],
                     tables.angular.view().slice(2, x, 1), 1,
                     radial.view()[spin][radial_factor_of(x)]);
      }
    }
    return radial;
  }

  /// Adds ∂E/∂c, and returns E.
  double add_derivatives(BatchView<const double> c, BatchView<double> derivatives) const {
    Array<double, 5> fields =
        on_points(radial_densities(c, side, 1 / static_cast<double>(c.extent(2))), n_components());
    const double energy = evaluate(fields);
    add_radial_integrals(from_points(fields.view()).view(), side, derivatives);
    return energy;
  }

  /// The same for (ρ, m), which is split into ρ± along m.
  double add_noncollinear_derivatives(BatchView<const double> c, Vec3 axis,
                                      BatchView<double> derivatives) const {
    const bool has_small = side == all_electron && tables.has_small_components();
    const auto c_m = c.slice(2, 1, 3);
    Array<double, 5> m = on_points(radial_densities(c_m, side, 0), 1);
    if (has_small) {
      add_reflection(exec, tables, on_points(radial_densities(c_m, small_component, 0), 1).view(),
                     m.view());
    }
    const SphereMoments moments{exec, tables, m.view(), axis};
    Array<double, 5> rho = on_points(radial_densities(c.slice(2, 0, 1), side, 1), n_components());
    Array<double, 5> mu = on_points(moments.radial_factors(), n_components());
    Array<double, 5> fields = moments.split(rho.view(), mu.view());

    const double energy = evaluate(fields);

    moments.join(fields.view(), rho.view(), mu.view());
    add_radial_integrals(from_points(rho.view()).view(), side, derivatives.slice(2, 0, 1));
    moments.field(mu.view(), from_points(mu.view()).view(), m.view());
    add_radial_integrals(from_points(m.view()).view(), side, derivatives.slice(2, 1, 3));
    if (has_small) {
      auto reflected = Array<double, 5>::zeros(exec, m.extents());
      add_reflection(exec, tables, m.view(), reflected.view());
      add_radial_integrals(from_points(reflected.view()).view(), small_component,
                           derivatives.slice(2, 1, 3));
    }
    return energy;
  }
};

/// Sets ∂E/∂c = K Σ_σ c_σ for each spin, and returns E.
double hartree(const Executor& exec, const PawTables& tables, BatchView<const double> c,
               BatchView<double> derivatives) {
  for (Index spin = 0; spin < c.extent(2); ++spin) {
    linalg::gemm(exec, Op::none, Op::none, 1, tables.hartree.view().as_rank<3>(),
                 c.slice(2, spin, 1), spin > 0 ? 1 : 0, derivatives);
  }
  return linalg::dot(exec, c.flat(), derivatives.flat()) / 2;
}

}  // namespace

PawOneCenter::PawOneCenter(const Basis& basis, const Ions& ions,
                           const std::vector<Multipoles>& multipoles, Functional functional)
    : DensityTerm{basis}, functional_{std::move(functional)}, axis_{first_starting_moment(ions)} {
  for (const Multipoles& of_species : multipoles) {
    const Pseudopotential& pseudo = ions.pseudo(of_species.species());
    if (!pseudo.paw) continue;
    species_.push_back({&of_species, tabulate_paw(basis.executor(), pseudo, *pseudo.paw, of_species,
                                                  functional_.uses_gradient())});
  }
}

double PawOneCenter::add_potential(const Density& rho, Potential& total) const {
  const Executor& exec = basis().executor();
  const Timer timer{exec, "one-centre terms"};
  const Index n_spins = basis().n_fields();
  const Ranks& ranks = basis().ranks();
  double energy = 0;
  for (const auto& [multipoles, tables] : species_) {
    const auto coefficients = multipoles->coefficients(rho.occupancies);
    auto derivatives = Array<double, 2>::zeros(exec, coefficients.extents());
    const Index n_atoms = coefficients.extent(1) / n_spins;
    const auto c = coefficients.view().reshaped(multipoles->size(), n_atoms, n_spins);
    const auto dc = derivatives.view().reshaped(multipoles->size(), n_atoms, n_spins);
    const Index n_charges = n_spins == 4 ? 1 : n_spins;
    if (ranks.all().is_root()) {
      energy += hartree(exec, tables, c.slice(2, 0, n_charges), dc.slice(2, 0, n_charges));
    }

    const auto bytes_per_atom =
        static_cast<Index>(tables.weights.bytes()) * (2 * n_field_components + 2) * n_spins;
    const Index chunk =
        ceil_div(static_cast<Index>(augmentation_workspace_bytes(exec.memory())), bytes_per_atom);
    for (const Range atoms : pieces(ranks.share_of(n_atoms), chunk)) {
      for (const Side side : {all_electron, pseudized}) {
        const SphereXc xc{exec, functional_, tables, multipoles->shapes().functions_on_device(),
                          side};
        const auto c_part = c.slice(1, atoms.first, atoms.count);
        const auto dc_part = dc.slice(1, atoms.first, atoms.count);
        energy += n_spins == 4 ? xc.add_noncollinear_derivatives(c_part, axis_, dc_part)
                               : xc.add_derivatives(c_part, dc_part);
      }
    }
    ranks.all().add_up(derivatives.view());
    multipoles->add_couplings(derivatives.view(), total.couplings);
  }
  return ranks.all().total(energy);
}

}  // namespace swell
