#include "hamiltonian/superposition.hpp"

#include "basis/radial_table.hpp"
#include "core/parallel.hpp"

namespace swell {

FormFactors form_factors(const Basis& basis, const Ions& ions,
                         std::vector<double> (*table)(const Pseudopotential&, Index)) {
  const Executor& exec = basis.executor();
  const auto G = basis.dense().g_vectors();
  FormFactors result{exec, {G.size(), ions.n_species()}};
  for (int s = 0; s < ions.n_species(); ++s) {
    const auto tabulated = to_device(exec, table(ions.pseudo(s), table_length(basis.reach())));
    const auto values = tabulated.view();
    const auto f = result.view()[s];
    parallel_for(exec, G.size(), [=] SWELL_KERNEL(Index g) {
      f[g] = Interpolation<Dual<1>>{Dual<1>::variable(norm(G[g]), 0)}(values);
    });
  }
  return result;
}

ReciprocalField Superposition::field(const std::vector<double>& scales) const {
  const Executor& exec = grid_.executor();
  ReciprocalField result{exec, {grid_.n_g(), 1}};
  const auto device_scales = to_device(exec, scales);
  const auto scale = device_scales.view();
  const auto F = result.view()[0];
  const auto f = form_factors_.view();
  const auto S = ions_.structure_factors();
  const double volume = grid_.volume();
  parallel_for(exec, grid_.n_g(), [=] SWELL_KERNEL(Index g) {
    Complex<double> sum{0};
    for (Index s = 0; s < scale.size(); ++s) sum += scale[s] * f(g, s).value * S(g, s);
    F[g] = sum / volume;
  });
  return result;
}

Forces Superposition::forces(VectorView<const Complex<double>> u) const {
  Array<Vec3> forces{grid_.executor(), {ions_.size()}};
  const auto G = grid_.g_vectors();
  const auto f = form_factors_.view();
  const auto atoms = ions_.atoms_on_device();
  const Phases phase = ions_.phases();
  const Range own = ranks_.share_of(G.size());
  sum_each(grid_.executor(), own.count, forces.view(), [=] SWELL_KERNEL(Index i, Index atom) {
    const Index g = own.first + i;
    const double strength = G.weight(g) * f(g, atoms[atom].species).value;
    return -strength * imag(conj(u[g]) * phase(G.miller[g], atom)) * G[g];
  });
  ranks_.all().add_up(forces.view());
  return to_host(forces);
}

Mat3 Superposition::strain_derivative(VectorView<const Complex<double>> u) const {
  const auto G = grid_.g_vectors();
  const auto f = form_factors_.view();
  const auto S = ions_.structure_factors();
  return sum_over<Mat3>(grid_.executor(), G.size(), [=] SWELL_KERNEL(Index g) {
    if (g == 0) return Mat3{};
    double slope = 0;
    for (Index s = 0; s < f.extent(1); ++s) slope += f(g, s).slope[0] * real_product(u[g], S(g, s));
    return -G.weight(g) * slope / norm(G[g]) * outer(G[g], G[g]);
  });
}

}  // namespace swell
