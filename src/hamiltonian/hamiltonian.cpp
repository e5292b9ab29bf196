#include "hamiltonian/hamiltonian.hpp"

#include "core/timer.hpp"
#include "hamiltonian/hubbard.hpp"
#include "hamiltonian/kinetic.hpp"
#include "linalg/vector_ops.hpp"
#include "wavefunction/spinors.hpp"
#include "wavefunction/whole_bands.hpp"

namespace swell {

Hamiltonian::Hamiltonian(const KohnSham& problem, const Density& rho)
    : problem_{problem}, couplings_{problem.projectors().bare_couplings().copy()} {
  const Executor& exec = basis().executor();
  const Timer timer{exec, "potential"};
  Potential V = Potential::zero(basis(), rho);
  for (const DensityTerm* term : problem.density_terms()) {
    double_counting_ += term->add_potential(rho, V);
  }
  potential_ = basis().dense_share().to_reciprocal(V.local.view());
  double_counting_ -= integrate_product(basis(), potential_.view(), V.couplings.view(), rho);
  if (problem.hubbard() != nullptr) {
    hubbard_ = std::move(V.hubbard);
    double_counting_ -= linalg::dot(exec, hubbard().flat(), rho.hubbard.view().flat());
  }

  if (problem.projectors().has_overlap()) {
    const Timer screening_timer{exec, "screening"};
    linalg::axpy(exec, 1.0, V.couplings.view(), couplings_.view());
    problem.augmentation().add_screening(potential_.view(), couplings_);
  }
  RealField values = basis().smooth().shape() == basis().dense().shape()
                         ? basis().dense_share().gathered(std::move(V.local))
                         : basis().smooth().to_real(potential_.view());
  if (basis().n_fields() == 4) to_tetrahedral_fields(values);
  const PlaneWaves& waves = basis().waves();
  local_ = {waves.fft<double>().prepare(values.view()), waves.fft<float>().prepare(values.view())};
}

BatchHamiltonian::BatchHamiltonian(const Hamiltonian& H, Batch batch)
    : H_{H},
      projectors_{H.problem().projectors()},
      batch_{batch},
      chunks_{projectors_.functions().chunks(basis().batching().atoms_per_chunk)} {}

template <class Real, class Use>
void BatchHamiltonian::for_each_chunk(Use use) const {
  auto& beta = std::get<OrbitalsOf<Real>>(beta_);
  for (const auto& chunk : chunks_) {
    if (beta.size() == 0) {
      const Timer timer{basis().executor(), "projectors"};
      beta = projectors_.functions().evaluate<Real>(batch_, chunk);
    }
    use(chunk, beta.view());
    if (chunks_.size() > 1) beta = {};
  }
}

template <class Real>
void BatchHamiltonian::apply_projectors(ConstOrbitalViewOf<Real> psi, OrbitalViewOf<Real> h_psi,
                                        OrbitalViewOf<Real> s_psi) const {
  const Timer timer{basis().executor(), "H: non-local"};
  if (has_overlap()) linalg::convert(basis().executor(), psi, s_psi);
  for_each_chunk<Real>([&](const auto& chunk, ConstOrbitalViewOf<Real> beta) {
    with_scalar_type<Real>(basis(), [&]<class T>(T) {
      const auto projections = overlap<T>(basis(), beta, components(basis(), psi));
      const auto add = [&](MatrixView<const double> matrices, OrbitalViewOf<Real> out) {
        const auto coupled = projectors_.couple<T>(matrices, batch_, chunk, projections.view());
        add_combination<T>(basis(), 1, beta, coupled.view(), components(basis(), out));
      };
      if (h_psi.size() > 0) add(H_.couplings(), h_psi);
      if (has_overlap()) add(projectors_.overlap_charges().view(), s_psi);
    });
  });
}

template <class Real>
void BatchHamiltonian::apply(ConstOrbitalViewOf<Real> psi, OrbitalViewOf<Real> h_psi,
                             OrbitalViewOf<Real> s_psi) const {
  {
    const Timer timer{basis().executor(), "H: local"};
    const auto& V = std::get<typename linalg::SphereFft<Real>::Multiplier>(H_.local_);
    apply_kinetic(basis(), batch_, psi, h_psi);
    if (basis().n_fields() == 4) {
      apply_magnetic_potential<Real>(basis(), batch_, V, psi, h_psi);
    } else {
      apply_potential<Real>(basis(), batch_, V, basis().waves().spins(), components(basis(), psi),
                            components(basis(), h_psi));
    }
  }
  apply_projectors(psi, h_psi, s_psi);
  if (const Hubbard* hubbard = H_.problem().hubbard()) {
    hubbard->apply<Real>(H_.hubbard(), batch_, psi, h_psi);
  }
}

void BatchHamiltonian::apply_overlap(ConstOrbitalView psi, OrbitalView s_psi) const {
  if (has_overlap()) apply_projectors<double>(psi, {}, s_psi);
}

template <class T>
Array<T, 3> BatchHamiltonian::overlap_matrix(ConstOrbitalView psi) const {
  Array<T, 3> s = overlap<T>(basis(), psi, psi);
  if (!has_overlap()) return s;
  for_each_chunk<double>([&](const auto& chunk, ConstOrbitalView beta) {
    const auto p = overlap<T>(basis(), beta, components(basis(), psi));
    const auto q_p =
        projectors_.couple<T>(projectors_.overlap_charges().view(), batch_, chunk, p.view());
    linalg::gemm(basis().executor(), linalg::Op::adjoint, linalg::Op::none, 1,
                 by_band(basis(), p.view()), by_band(basis(), q_p.view()), 1, s.view());
  });
  return s;
}

template void BatchHamiltonian::apply(ConstOrbitalViewOf<float>, OrbitalViewOf<float>,
                                      OrbitalViewOf<float>) const;
template void BatchHamiltonian::apply(ConstOrbitalViewOf<double>, OrbitalViewOf<double>,
                                      OrbitalViewOf<double>) const;
template Array<double, 3> BatchHamiltonian::overlap_matrix(ConstOrbitalView) const;
template Array<Complex<double>, 3> BatchHamiltonian::overlap_matrix(ConstOrbitalView) const;

}  // namespace swell
