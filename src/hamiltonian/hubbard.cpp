#include "hamiltonian/hubbard.hpp"

#include <algorithm>
#include <utility>

#include "core/timer.hpp"
#include "linalg/scaling.hpp"
#include "linalg/vector_ops.hpp"

namespace swell {
namespace {

/// The matrices whose elements are element(species, spin, whether it is on the diagonal).
template <class Element>
SiteMatrices tabulate(const Basis& basis, const Ions& ions, Element element) {
  std::vector<double> values;
  for (int spin = 0; spin < basis.n_spins(); ++spin) {
    for (int s = 0; s < ions.n_species(); ++s) {
      const Species& species = ions.species(s);
      const Index size = species.hubbard ? species.hubbard->size() : 0;
      for (Index e = 0; e < size * size * std::ssize(ions.members(s)); ++e) {
        values.push_back(element(species, spin, e % (size * size) % (size + 1) == 0));
      }
    }
  }
  return to_device<2>(basis.executor(), values,
                      {std::ssize(values) / basis.n_spins(), basis.n_spins()});
}

}  // namespace

bool Hubbard::acts_on(const Ions& ions) {
  return std::any_of(ions.atoms().begin(), ions.atoms().end(), [&](const Atom& atom) {
    return ions.species(atom.species).hubbard.has_value();
  });
}

Hubbard::Hubbard(const Basis& basis, const Ions& ions, const Projectors& beta,
                 const Symmetry& symmetry)
    : DensityTerm{basis},
      ions_{ions},
      projectors_{basis, ions, beta},
      symmetrizer_{basis, projectors_.shells(), symmetry} {}

SiteMatrices Hubbard::stiffness() const {
  return tabulate(basis(), ions_, [&](const Species& species, int /*spin*/, bool /*is_diagonal*/) {
    return species.hubbard->U * basis().n_spins() / 4;
  });
}

SiteMatrices Hubbard::atomic_occupancies() const {
  return tabulate(basis(), ions_, [&](const Species& species, int spin, bool is_diagonal) {
    const double both = is_diagonal ? species.hubbard->occupation / species.hubbard->size() : 0;
    if (species.starting_polarization == 0) return both / basis().n_spins();
    const double majority = std::min(both, 1.0);
    return (spin == 0) == (species.starting_polarization > 0) ? majority : both - majority;
  });
}

/// With the stiffness κ, E = Σ (½Uδ − κN) N and V = ½Uδ − 2κN, element by element.
double Hubbard::add_potential(const Density& rho, Potential& total) const {
  const Executor& exec = basis().executor();
  const auto N = rho.hubbard.view().flat();
  const SiteMatrices half_U =
      tabulate(basis(), ions_, [](const Species& species, int /*spin*/, bool is_diagonal) {
        return is_diagonal ? species.hubbard->U / 2 : 0;
      });
  SiteMatrices kappa_N = stiffness();
  linalg::scale_rows(exec, kappa_N.view().flat(), N);
  linalg::axpy(exec, 1.0, half_U.view(), total.hubbard.view());
  linalg::axpy(exec, -2.0, kappa_N.view(), total.hubbard.view());
  return linalg::dot(exec, half_U.view().flat(), N) - linalg::dot(exec, kappa_N.view().flat(), N);
}

SiteMatrices Hubbard::occupancies(ConstOrbitalView psi, MatrixView<const double> weights) const {
  const Timer timer{basis().executor(), "Hubbard occupations"};
  return symmetrizer_.symmetrized(
      projectors_.shells().occupancies(psi, weights, projectors_.view(basis().waves().all())));
}

template <class T>
Array<T, 3> Hubbard::coupled_projections(MatrixView<const double> V, Batch batch,
                                         ConstOrbitalViewOf<RealOf<T>> psi) const {
  const auto projections = overlap<T>(basis(), projectors_.view<RealOf<T>>(batch), psi);
  return projectors_.shells().couple<T>(V, batch, projectors_.chunk(), projections.view());
}

template <class Real>
void Hubbard::apply(MatrixView<const double> V, Batch batch, ConstOrbitalViewOf<Real> psi,
                    OrbitalViewOf<Real> h_psi) const {
  const Timer timer{basis().executor(), "H: Hubbard"};
  with_scalar_type<Real>(basis(), [&]<class T>(T) {
    add_combination<T>(basis(), 1, projectors_.view<Real>(batch),
                       coupled_projections<T>(V, batch, psi).view(), h_psi);
  });
}

template void Hubbard::apply(MatrixView<const double>, Batch, ConstOrbitalViewOf<float>,
                             OrbitalViewOf<float>) const;
template void Hubbard::apply(MatrixView<const double>, Batch, ConstOrbitalViewOf<double>,
                             OrbitalViewOf<double>) const;

/// dE = Re Σ_m ⟨dp_m|w_m⟩, with w_m = 2 Σ_n ψ_n c*_mn and c_mn = f_n Σ_m′ V_mm′ ⟨p_m′|ψ_n⟩.
void Hubbard::for_each_gradient(const State& state,
                                const HubbardProjectors::GradientSink& sink) const {
  const Executor& exec = basis().executor();
  for (const Batch batch : basis().batches()) {
    const auto psi = part_of(state.psi, batch);
    Orbitals w{exec, projectors_.view(batch).extents()};
    with_scalar_type(basis(), [&]<class T>(T) {
      Array<T, 3> c = coupled_projections<T>(state.hubbard, batch, psi);
      linalg::scale_columns(exec, c.view(), part_of(state.weights, batch));
      linalg::gemm<T>(exec, linalg::Op::none, linalg::Op::adjoint, T{2}, psi.as<T>(), c.view(),
                      T{0}, w.view().as<T>());
    });
    projectors_.propagate(batch, std::move(w), sink);
  }
}

void Hubbard::add_forces(const State& state, Forces& forces) const {
  Forces own(forces.size());
  for_each_gradient(state, [&](const AtomicFunctions& f, Batch batch, const auto& chunk,
                               ConstOrbitalView w) { f.add_forces(batch, chunk, w, own); });
  basis().ranks().all().add_up(host_view(own));
  forces += own;
}

Mat3 Hubbard::strain_derivative(const State& state) const {
  Mat3 derivative{};
  for_each_gradient(
      state, [&](const AtomicFunctions& f, Batch batch, const auto& chunk, ConstOrbitalView w) {
        derivative += f.strain_derivative(batch, chunk, w);
      });
  return basis().ranks().all().total(derivative);
}

}  // namespace swell
