#include "hamiltonian/kohn_sham.hpp"

#include <algorithm>

#include "core/timer.hpp"
#include "hamiltonian/dispersion_d2.hpp"
#include "hamiltonian/dispersion_d3.hpp"
#include "hamiltonian/ewald.hpp"
#include "hamiltonian/exchange_correlation.hpp"
#include "hamiltonian/hartree.hpp"
#include "hamiltonian/hubbard.hpp"
#include "hamiltonian/images.hpp"
#include "hamiltonian/kinetic.hpp"
#include "hamiltonian/local_frame.hpp"
#include "hamiltonian/local_pseudopotential.hpp"
#include "hamiltonian/nonlocal_pseudopotential.hpp"
#include "hamiltonian/paw_one_center.hpp"
#include "hamiltonian/sawtooth.hpp"

namespace swell {
namespace {

/// Without spin-orbit coupling, moments that start parallel stay so by symmetry. This is their unit
/// vector; in all other cases it is zero.
Vec3 conserved_spin_axis(const Basis& basis, const Ions& ions) {
  const Vec3 axis = first_starting_moment(ions);
  const auto conserves = [&](const Atom& atom) {
    const Species& species = ions.species(atom.species);
    return species.pseudo.projector_j.empty() &&
           norm(cross(axis, species.starting_moment())) < 1e-9;
  };
  const bool is_conserved =
      basis.n_fields() == 4 && std::all_of(ions.atoms().begin(), ions.atoms().end(), conserves);
  return is_conserved ? axis / norm(axis) : Vec3{};
}

/// m ← u (u·m), for rows (ρ, m). Noise across the axis would never die out, and would make a GGA
/// jump wherever u·m changes sign.
void project_on_axis(const Executor& exec, Vec3 u, MatrixView<double> rows) {
  if (u == Vec3{} || rows.size() == 0) return;
  const auto axis = to_device<2>(exec, std::vector{u.x, u.y, u.z}, {3, 1});
  const auto m = rows.slice(1, 1, 3);
  Array<double, 2> along{exec, {m.extent(0), 1}};
  linalg::gemm(exec, linalg::Op::none, linalg::Op::none, 1, m, axis.view(), 0, along.view());
  linalg::gemm(exec, linalg::Op::none, linalg::Op::adjoint, 1, along.view(), axis.view(), 0, m);
}

}  // namespace

KohnSham::KohnSham(const Basis& basis, const std::vector<Atom>& atoms,
                   const std::vector<Species>& species, const Symmetry& symmetry,
                   const Functional& functional, const LongRange& long_range)
    : basis_{basis},
      ions_{basis, atoms, species},
      projectors_{basis, ions_},
      augmentation_{basis, ions_, projectors_},
      symmetrizer_{basis.dense(), basis.lattice(), symmetry},
      spin_axis_{conserved_spin_axis(basis, ions_)} {
  if (projectors_.has_overlap()) site_symmetrizer_.emplace(basis, projectors_, symmetry);
  terms_.push_back(std::make_unique<Kinetic>(basis));
  terms_.push_back(std::make_unique<NonlocalPseudopotential>(basis, projectors_, augmentation_));
  add(std::make_unique<LocalPseudopotential>(basis, ions_));
  if (Hubbard::acts_on(ions_)) {
    auto hubbard = std::make_unique<Hubbard>(basis, ions_, projectors_, symmetry);
    hubbard_ = hubbard.get();
    add(std::move(hubbard));
  }
  add(std::make_unique<Hartree>(basis));
  add(std::make_unique<ExchangeCorrelation>(basis, ions_, functional));
  add(std::make_unique<IonicTerm>(basis, "ewald", ewald_energy(basis, ions_)));
  add_long_range_terms(long_range);
  auto paw = std::make_unique<PawOneCenter>(basis, ions_, augmentation_.multipoles(), functional);
  if (paw->has_atoms()) add(std::move(paw));
}

void KohnSham::add(std::unique_ptr<DensityTerm> term) {
  density_terms_.push_back(term.get());
  terms_.push_back(std::move(term));
}

void KohnSham::add_long_range_terms(const LongRange& long_range) {
  const auto add_all = [&](std::vector<std::unique_ptr<DensityTerm>> terms) {
    for (auto& term : terms) add(std::move(term));
  };
  if (const auto& d2 = long_range.d2) {
    add(std::make_unique<IonicTerm>(basis_, "dispersion", d2_energy(basis_, ions_, *d2)));
  }
  if (const auto& d3 = long_range.d3) {
    terms_.push_back(std::make_unique<DispersionD3>(basis_, ions_, *d3));
  }
  if (const auto& sawtooth = long_range.sawtooth) add_all(sawtooth_terms(basis_, ions_, *sawtooth));
  if (const auto& method = long_range.martyna_tuckerman) {
    add_all(molecule_terms(basis_, ions_, *method));
  }
  if (long_range.is_isolated_layer) add_all(layer_terms(basis_, ions_));
}

Density KohnSham::density(ConstOrbitalView psi, MatrixView<const double> weights) const {
  const Timer timer{basis_.executor(), "density"};
  Density rho{.field = orbital_density(basis_, psi, weights)};
  if (site_symmetrizer_) {
    const Timer augmentation_timer{basis_.executor(), "augmentation"};
    rho.occupancies = site_symmetrizer_->symmetrized(projectors_.occupancies(psi, weights));
    augmentation_.add_density(rho.occupancies, rho.field.view());
  }
  basis_.ranks().all().add_up(rho.field.view());
  if (hubbard_ != nullptr) rho.hubbard = hubbard_->occupancies(psi, weights);
  symmetrizer_.symmetrize(rho.field.view());
  to_total_and_magnetization(rho.field);
  project_on_axis(basis_.executor(), spin_axis_, rho.field.view().as<double>());
  project_on_axis(basis_.executor(), spin_axis_, rho.occupancies.view());
  return rho;
}

}  // namespace swell
