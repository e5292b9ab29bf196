#include "scf/screening.hpp"

#include "core/parallel.hpp"
#include "linalg/krylov.hpp"

namespace swell {
namespace {

enum Column { bound, free };

// Bound electrons give ε(G) = 1 + 4πS / (G² + G₀²). ε(0) = 6 lies between the values of molecular
// and covalent matter, and 4πS is about the Thomas-Fermi wave number squared of a solid.
constexpr double bound_response = 1.5 / (4 * pi);
constexpr double G0_squared = 4 * pi * bound_response / (6 - 1);
/// The density at which S has half its value.
constexpr double edge_of_matter = 0.005;

/// K
SWELL_INLINE double polarization_filter(double G2) { return std::sqrt(G2 / (G2 + G0_squared)); }

RealField response_fields(const Grid& grid, MatrixView<const Complex<double>> density,
                          MatrixView<const Complex<double>> fermi_density) {
  const bool is_metal = fermi_density.size() > 0;
  const RealField rho_values = grid.to_real(density.slice(1, 0, 1));
  const RealField fermi_values =
      is_metal ? grid.to_real(fermi_density.slice(1, 0, 1)) : RealField{};
  RealField result{grid.executor(), {grid.n_points(), is_metal ? 2 : 1}};
  const auto rho = rho_values.view();
  const auto D = fermi_values.view();
  const auto response = result.view();
  parallel_for(grid.executor(), grid.n_points(), [=] SWELL_KERNEL(Index i) {
    const double matter = std::max(rho(i, 0), 0.0);
    response(i, bound) = bound_response * matter / (matter + edge_of_matter);
    if (is_metal) response(i, free) = std::max(D(i, 0), 0.0);
  });
  return result;
}

/// The dielectric operator in its symmetric form, 1 − √v χ₀ √v, which acts on √v δρ. It is divided
/// by that of a uniform medium with the mean S and D, for which one iteration is then enough.
struct Dielectric {
  const Grid& grid;
  MatrixView<const double> response;
  double mean_bound;
  double mean_free;

  void divide_by_uniform(VectorView<const Complex<double>> in,
                         VectorView<Complex<double>> out) const {
    const auto G = grid.g_vectors();
    const double S = mean_bound, D = mean_free;
    parallel_for(grid.executor(), G.size(), [=] SWELL_KERNEL(Index g) {
      const double G2 = G.length2(g);
      const double chi = D + S * square(polarization_filter(G2));
      out[g] = (g == 0 ? 0 : G2 / (G2 + 4 * pi * chi)) * in[g];
    });
  }

  void apply(VectorView<const Complex<double>> in, VectorView<Complex<double>> out) const {
    const Executor& exec = grid.executor();
    const auto G = grid.g_vectors();
    const auto chi = response;
    const bool is_metal = chi.extent(1) == 2;
    divide_by_uniform(in, out);

    ReciprocalField potentials{exec, {G.size(), chi.extent(1)}};
    const auto V = potentials.view();
    parallel_for(exec, V.extents(), [=] SWELL_KERNEL(Index g, Index c) {
      const double G2 = G.length2(g);
      const double filter = c == bound ? polarization_filter(G2) : 1;
      V(g, c) = (g == 0 ? 0 : filter * std::sqrt(4 * pi / G2)) * out[g];
    });
    RealField values = grid.to_real(V);
    const auto V_r = values.view();
    const double fermi_shift =
        is_metal ? grid.integrate_product(chi[free], V_r[free]) / (mean_free * grid.volume()) : 0;
    parallel_for(exec, V_r.extents(), [=] SWELL_KERNEL(Index i, Index c) {
      V_r(i, c) = chi(i, c) * (V_r(i, c) - (c == free ? fermi_shift : 0));
    });

    const ReciprocalField charges = grid.to_reciprocal(V_r);
    const auto induced = charges.view();
    parallel_for(exec, G.size(), [=] SWELL_KERNEL(Index g) {
      if (g == 0) return;
      const double G2 = G.length2(g);
      Complex<double> charge = polarization_filter(G2) * induced(g, bound);
      if (is_metal) charge += induced(g, free);
      out[g] += std::sqrt(4 * pi / G2) * charge;
    });
  }
};

double mean(const Executor& exec, VectorView<const double> values) {
  return sum_over<double>(exec, values.size(), [=] SWELL_KERNEL(Index i) { return values[i]; }) /
         static_cast<double>(values.size());
}

}  // namespace

Screening::Screening(const Grid& grid, MatrixView<const Complex<double>> density,
                     MatrixView<const Complex<double>> fermi_density)
    : grid_{&grid}, response_{response_fields(grid, density, fermi_density)} {}

void Screening::precondition(VectorView<Complex<double>> residual) const {
  const Executor& exec = grid_->executor();
  const auto G = grid_->g_vectors();
  const auto response = response_.view();
  const Dielectric epsilon{*grid_, response, mean(exec, response[bound]),
                           response.extent(1) == 2 ? mean(exec, response[free]) : 0};

  Array<Complex<double>> source{exec, {G.size()}};
  auto solution = Array<Complex<double>>::zeros(exec, {G.size()});
  const auto b = source.view();
  const auto x = solution.view();
  parallel_for(exec, G.size(),
               [=] SWELL_KERNEL(Index g) { b[g] = (g == 0 ? 0 : 1 / norm(G[g])) * residual[g]; });
  // The operator is linear over the real numbers only, as each G stands for −G too.
  const auto apply = [&](VectorView<const double> in, VectorView<double> out) {
    epsilon.apply(in.as<Complex<double>>(), out.as<Complex<double>>());
  };
  linalg::gmres<double>(exec, apply, b.as<double>(), x.as<double>(),
                        {.tolerance = 0.02, .max_iterations = 40, .restart = 40});
  epsilon.divide_by_uniform(x, x);
  parallel_for(exec, G.size(), [=] SWELL_KERNEL(Index g) {
    if (g > 0) residual[g] = norm(G[g]) * x[g];
  });
}

}  // namespace swell
