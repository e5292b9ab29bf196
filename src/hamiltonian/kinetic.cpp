#include "hamiltonian/kinetic.hpp"

#include "core/parallel.hpp"

namespace swell {

/// Strain takes q = k+G to (1 − ε) q, so the energy is −½ of this tensor's trace.
double Kinetic::energy(const State& state) const { return -trace(strain_derivative(state)) / 2; }

/// ∂E/∂ε = −Σ_n f_n Σ_G q⊗q |c_n(G)|²
Mat3 Kinetic::strain_derivative(const State& state) const {
  const auto q = basis_.waves().view(basis_.waves().all()).q;
  const ConstOrbitalView psi = components(basis_, state.psi);
  const int n_components = basis_.waves().n_components();
  const auto weights = state.weights;
  const Index length = psi.extent(0);
  return basis_.ranks().all().total(
      sum_over<Mat3>(basis_.executor(), q.size(), [=] SWELL_KERNEL(Index i) {
        const Index g = i % length;
        const Index block = i / length;
        double occupation = 0;
        for (Index band = 0; band < psi.extent(1); ++band) {
          occupation += weights(band / n_components, block) * abs2(psi(g, band, block));
        }
        return -occupation * outer(q(g, block), q(g, block));
      }));
}

template <class Real>
void apply_kinetic(const Basis& basis, Batch batch, ConstOrbitalViewOf<Real> psi,
                   OrbitalViewOf<Real> out) {
  const auto kinetic = basis.waves().orbital_kinetic(batch);
  parallel_for(basis.executor(), psi.extents(), [=] SWELL_KERNEL(Index g, Index band, Index block) {
    out(g, band, block) = static_cast<Real>(kinetic(g, block)) * psi(g, band, block);
  });
}

template void apply_kinetic(const Basis&, Batch, ConstOrbitalViewOf<float>, OrbitalViewOf<float>);
template void apply_kinetic(const Basis&, Batch, ConstOrbitalViewOf<double>, OrbitalViewOf<double>);

}  // namespace swell
