#include "hamiltonian/term.hpp"

#include "core/parallel.hpp"

namespace swell {

Potential Potential::zero(const Basis& basis, const Density& like) {
  return {RealField::zeros(basis.executor(), {basis.dense_share().n_points(), basis.n_fields()}),
          SiteMatrices::zeros(basis.executor(), like.occupancies.extents()),
          SiteMatrices::zeros(basis.executor(), like.hubbard.extents())};
}

void Potential::add_to_all_spins(VectorView<const double> field) {
  const auto V = local.extent(1) == 4 ? local.view().slice(1, 0, 1) : local.view();
  parallel_for(local.executor(), V.extents(),
               [=] SWELL_KERNEL(Index point, Index spin) { V(point, spin) += field[point]; });
}

double integrate_product(const Basis& basis, MatrixView<const Complex<double>> local,
                         MatrixView<const double> couplings, const Density& rho) {
  const Executor& exec = basis.executor();
  const auto G = basis.dense().g_vectors();
  const auto field = rho.field.view();
  const double on_grid = sum_over<double>(exec, G.size(), [=] SWELL_KERNEL(Index g) {
    if (field.extent(1) != 2) {
      double sum = 0;
      for (Index c = 0; c < field.extent(1); ++c) sum += real_product(local(g, c), field(g, c));
      return G.weight(g) * sum;
    }
    return G.weight(g) / 2 *
           (real_product(local(g, 0), field(g, 0) + field(g, 1)) +
            real_product(local(g, 1), field(g, 0) - field(g, 1)));
  });
  const auto D = couplings.flat();
  const auto occupancies = rho.occupancies.view().flat();
  return basis.volume() * on_grid +
         sum_over<double>(exec, occupancies.size(),
                          [=] SWELL_KERNEL(Index i) { return D[i] * occupancies[i]; });
}

void to_total_and_magnetization(ReciprocalField& field) {
  if (field.extent(1) != 2) return;
  const auto rho = field.view();
  parallel_for(field.executor(), rho.extent(0), [=] SWELL_KERNEL(Index g) {
    const Complex<double> up = rho(g, 0);
    rho(g, 0) = up + rho(g, 1);
    rho(g, 1) = up - rho(g, 1);
  });
}

ReciprocalField spin_average(const Executor& exec, MatrixView<const Complex<double>> field) {
  ReciprocalField result{exec, {field.extent(0), 1}};
  const auto mean = result.view()[0];
  parallel_for(exec, mean.size(), [=] SWELL_KERNEL(Index g) {
    mean[g] = 0.5 * (field(g, 0) + field(g, field.extent(1) == 2 ? 1 : 0));
  });
  return result;
}

}  // namespace swell
