#include "hamiltonian/nonlocal_pseudopotential.hpp"

#include "linalg/scaling.hpp"
#include "linalg/vector_ops.hpp"

namespace swell {
namespace {

/// Replaces β by w_i = 2 Σ_n ψ_n c*_in, where c_in = f_n Σ_j (D_ij − ε_n q_ij) ⟨β_j|ψ_n⟩.
/// One such GEMM serves all components of the forces or of the stress.
template <class T>
void turn_into_gradient(const Basis& basis, const Projectors& projectors, const State& state,
                        Batch batch, const AtomicFunctions::Chunk& chunk, OrbitalView beta) {
  const Executor& exec = basis.executor();
  const auto psi = components(basis, part_of(state.psi, batch));
  const auto projections = overlap<T>(basis, beta, psi);
  auto c = projectors.couple<T>(state.couplings, batch, chunk, projections.view());
  if (projectors.has_overlap()) {
    auto q =
        projectors.couple<T>(projectors.overlap_charges().view(), batch, chunk, projections.view());
    linalg::scale_columns(exec, by_band(basis, q.view()), part_of(state.eigenvalues, batch));
    linalg::axpy(exec, -1.0, q.view(), c.view());
  }
  linalg::scale_columns(exec, by_band(basis, c.view()), part_of(state.weights, batch));
  linalg::gemm(exec, linalg::Op::none, linalg::Op::adjoint, 2, psi.as<T>(), c.view(), 0,
               beta.as<T>());
}

}  // namespace

double NonlocalPseudopotential::energy(const State& state) const {
  const SiteMatrices occupancies = projectors_.occupancies(state.psi, state.weights);
  return linalg::dot(basis_.executor(), projectors_.bare_couplings().view().flat(),
                     occupancies.view().flat());
}

template <class Use>
void NonlocalPseudopotential::for_each_gradient(const State& state, Use use) const {
  for (const Batch batch : basis_.batches()) {
    for (const auto& chunk : projectors_.functions().chunks(basis_.batching().atoms_per_chunk)) {
      Orbitals w = projectors_.functions().evaluate(batch, chunk);
      with_scalar_type(basis_, [&]<class T>(T) {
        turn_into_gradient<T>(basis_, projectors_, state, batch, chunk, w.view());
      });
      use(batch, chunk, w.view());
    }
  }
}

void NonlocalPseudopotential::add_forces(const State& state, Forces& forces) const {
  Forces own(forces.size());
  for_each_gradient(state, [&](Batch batch, const auto& chunk, ConstOrbitalView w) {
    projectors_.functions().add_forces(batch, chunk, w, own);
  });
  augmentation_.add_forces(state.potential, state.rho.occupancies, own);
  basis_.ranks().all().add_up(host_view(own));
  forces += own;
}

Mat3 NonlocalPseudopotential::strain_derivative(const State& state) const {
  Mat3 derivative = augmentation_.strain_derivative(state.potential, state.rho.occupancies);
  for_each_gradient(state, [&](Batch batch, const auto& chunk, ConstOrbitalView w) {
    derivative += projectors_.functions().strain_derivative(batch, chunk, w);
  });
  return basis_.ranks().all().total(derivative);
}

}  // namespace swell
