#include "hamiltonian/hamiltonian.hpp"

#include "core/timer.hpp"
#include "hamiltonian/kinetic.hpp"
#include "linalg/vector_ops.hpp"

namespace swell {

Hamiltonian::Hamiltonian(const KohnSham& problem, const Density& rho)
    : problem_{problem}, couplings_{problem.projectors().bare_couplings().copy()} {
  const Executor& exec = basis().executor();
  const Timer timer{exec, "potential"};
  Potential V = Potential::zero(basis(), rho);
  for (const DensityTerm* term : problem.density_terms()) {
    double_counting_ += term->add_potential(rho, V);
  }
  potential_ = basis().dense().to_reciprocal(V.local.view());
  double_counting_ -= integrate_product(basis(), potential_.view(), V.couplings.view(), rho);

  if (problem.projectors().has_overlap()) {
    const Timer screening_timer{exec, "screening"};
    linalg::axpy(exec, 1.0, V.couplings.view(), couplings_.view());
    problem.augmentation().add_screening(potential_.view(), couplings_);
  }
  if (basis().smooth().shape() != basis().dense().shape()) {
    V.local = basis().smooth().to_real(potential_.view());
  }
  multiplier_ = basis().waves().fft().prepare(V.local.view());
}

BatchHamiltonian::BatchHamiltonian(const Hamiltonian& H, Batch batch)
    : H_{H},
      projectors_{H.problem().projectors()},
      batch_{batch},
      chunks_{projectors_.functions().chunks(basis().batching().atoms_per_chunk)} {
  const Timer timer{basis().executor(), "projectors"};
  if (chunks_.size() == 1) beta_ = projectors_.functions().evaluate(batch, chunks_[0]);
}

void BatchHamiltonian::apply(ConstOrbitalView psi, OrbitalView h_psi, OrbitalView s_psi) const {
  {
    const Timer timer{basis().executor(), "H: local"};
    const PlaneWaves& waves = basis().waves();
    apply_kinetic(basis(), batch_, psi, h_psi);
    waves.fft().multiply(H_.multiplier_, waves.spins(), batch_.first, psi, h_psi);
  }
  apply_projectors(psi, h_psi, s_psi);
}

void BatchHamiltonian::apply_overlap(ConstOrbitalView psi, OrbitalView s_psi) const {
  if (has_overlap()) apply_projectors(psi, {}, s_psi);
}

void BatchHamiltonian::apply_projectors(ConstOrbitalView psi, OrbitalView h_psi,
                                        OrbitalView s_psi) const {
  const Timer timer{basis().executor(), "H: non-local"};
  if (has_overlap()) linalg::convert(basis().executor(), psi, s_psi);
  for (const auto& chunk : chunks_) {
    Orbitals rebuilt;
    if (chunks_.size() > 1) rebuilt = projectors_.functions().evaluate(batch_, chunk);
    const ConstOrbitalView beta = chunks_.size() > 1 ? rebuilt.view() : beta_.view();
    with_scalar_type(basis(), [&]<class T>(T) {
      const auto projections = overlap<T>(basis(), beta, psi);
      const auto add = [&](MatrixView<const double> matrices, OrbitalView out) {
        const auto coupled = projectors_.couple<T>(matrices, batch_, chunk, projections.view());
        add_combination<T>(basis(), 1, beta, coupled.view(), out);
      };
      if (h_psi.size() > 0) add(H_.couplings(), h_psi);
      if (has_overlap()) add(projectors_.overlap_charges().view(), s_psi);
    });
  }
}

}  // namespace swell
