#include "hamiltonian/hubbard_projectors.hpp"

#include <algorithm>
#include <utility>

#include "basis/radial_table.hpp"
#include "core/timer.hpp"
#include "hamiltonian/loewdin.hpp"
#include "linalg/vector_ops.hpp"
#include "pseudo/form_factors.hpp"

namespace swell {
namespace {

using linalg::Op;

std::vector<AtomicShapes> shell_shapes(const Basis& basis, const Ions& ions) {
  const Index n_q = table_length(basis.waves().reach());
  std::vector<AtomicShapes> shapes;
  for (int s = 0; s < ions.n_species(); ++s) {
    std::vector<int> l;
    std::vector<double> table;
    if (const auto& shell = ions.species(s).hubbard) {
      const std::vector<double> tables = orbital_tables(ions.pseudo(s), n_q);
      l = {shell->l};
      table.assign(tables.begin() + shell->orbital * n_q,
                   tables.begin() + (shell->orbital + 1) * n_q);
    }
    shapes.emplace_back(basis.executor(), l, table);
  }
  return shapes;
}

bool is_orthonormal(const Ions& ions) {
  for (int s = 0; s < ions.n_species(); ++s) {
    if (const auto& shell = ions.species(s).hubbard) {
      return shell->projection == HubbardProjection::ortho_atomic;
    }
  }
  return false;
}

/// P, as (orbital, projector, 1).
template <class T>
Array<T, 3> selection(const Executor& exec, const Ions& ions, const AtomicFunctions& orbitals) {
  const Index n = orbitals.size();
  std::vector<T> P;
  Index row = 0;
  for (int s = 0; s < ions.n_species(); ++s) {
    const auto& shell = ions.species(s).hubbard;
    for (std::size_t member = 0; member < ions.members(s).size(); ++member) {
      for (const AtomicShapes::Function& function : orbitals.shapes(s).functions()) {
        if (shell && function.radial == shell->orbital) {
          P.resize(P.size() + n, T{0});
          P[P.size() - n + row] = T{1};
        }
        ++row;
      }
    }
  }
  return to_device<3>(exec, P, {n, std::ssize(P) / n, 1});
}

}  // namespace

HubbardProjectors::HubbardProjectors(const Basis& basis, const Ions& ions, const Projectors& beta)
    : basis_{basis},
      ions_{ions},
      beta_{beta},
      shells_{basis, ions, shell_shapes(basis, ions)},
      chunk_{shells_.functions().chunks(ions.size())[0]} {
  const Executor& exec = basis.executor();
  const Timer timer{exec, "Hubbard projectors"};
  if (is_orthonormal(ions)) all_.emplace(atomic_orbitals(basis, ions));

  const PlaneWaves& waves = basis.waves();
  const Batch distinct{0, waves.n_distinct_blocks()};
  Orbitals p{exec, {waves.length(), chunk_.size, waves.n_blocks()}};
  basis.for_each_batch_concurrently([&](Batch batch) {
    batch.count = std::min(batch.count, distinct.count - batch.first);
    if (batch.count <= 0) return;
    with_scalar_type(basis, [&]<class T>(T) { evaluate<T>(batch, part_of(p.view(), batch)); });
  });
  if (waves.n_blocks() > distinct.count) {
    linalg::convert(exec, part_of(p.view(), distinct),
                    part_of(p.view(), {distinct.count, distinct.count}));
  }
  OrbitalsOf<float> rounded{exec, p.extents()};
  linalg::convert(exec, p.view(), rounded.view());
  values_ = {std::move(p), std::move(rounded)};
}

Orbitals HubbardProjectors::times_overlap(Batch batch, ConstOrbitalView f) const {
  Orbitals s_f = Orbitals::copy_of(basis_.executor(), f);
  if (!beta_.has_overlap()) return s_f;
  for (const auto& chunk : beta_.functions().chunks(basis_.batching().atoms_per_chunk)) {
    const Orbitals beta = beta_.functions().evaluate(batch, chunk);
    with_scalar_type(basis_, [&]<class T>(T) {
      const auto q_f = beta_.couple<T>(beta_.overlap_charges().view(), batch, chunk,
                                       overlap<T>(basis_, beta.view(), f).view());
      add_combination<T>(basis_, 1, beta.view(), q_f.view(), s_f.view());
    });
  }
  return s_f;
}

template <class T>
void HubbardProjectors::evaluate(Batch batch, OrbitalView p) const {
  const Executor& exec = basis_.executor();
  const Orbitals phi = orbitals().evaluate(batch, orbitals().chunks(ions_.size())[0]);
  const Orbitals s_phi = times_overlap(batch, phi.view());
  if (!all_) {
    linalg::convert(exec, s_phi.view(), p);
    return;
  }
  const InverseRoot<T> root{overlap<T>(basis_, phi.view(), s_phi.view())};
  combine<T>(basis_, s_phi.view(), root.times(selection<T>(exec, ions_, *all_).view()).view(), p);
}

void HubbardProjectors::propagate(Batch batch, Orbitals w, const GradientSink& sink) const {
  with_scalar_type(basis_, [&]<class T>(T) { propagate<T>(batch, std::move(w), sink); });
}

/// With p = SφX and X = O^(−1/2) P,
///   dE = Re ⟨d(Sφ)|wX†⟩ + tr(Γ dO) = Re ⟨dφ|S|wX† + 2φΓ⟩ + Re ⟨φ|dS|wX† + φΓ⟩.
/// Atomic projectors have X = 1 and Γ = 0.
template <class T>
void HubbardProjectors::propagate(Batch batch, Orbitals w, const GradientSink& sink) const {
  const Executor& exec = basis_.executor();
  const AtomicFunctions::Chunk whole = orbitals().chunks(ions_.size())[0];
  const Orbitals phi = orbitals().evaluate(batch, whole);
  Orbitals phi_gamma;
  if (all_) {
    Orbitals s_phi = times_overlap(batch, phi.view());
    const InverseRoot<T> root{overlap<T>(basis_, phi.view(), s_phi.view())};
    const Array<T, 3> P = selection<T>(exec, ions_, *all_);
    const auto gamma = root.gradient(P.view(), overlap<T>(basis_, s_phi.view(), w.view()).view());
    phi_gamma = std::move(s_phi);
    combine<T>(basis_, phi.view(), gamma.view(), phi_gamma.view());

    Orbitals sum = phi_gamma.copy();
    linalg::gemm<T>(exec, Op::none, Op::adjoint, T{1}, w.view().as<T>(),
                    root.times(P.view()).view(), T{1}, sum.view().as<T>());
    w = std::move(sum);
  }
  if (beta_.has_overlap()) propagate_overlap<T>(batch, phi.view(), w.view(), sink);
  if (all_) linalg::axpy(exec, 1.0, phi_gamma.view(), w.view());
  phi_gamma = {};
  sink(orbitals(), batch, whole, times_overlap(batch, w.view()).view());
}

/// Re Σ_i ⟨a_i|dS|b_i⟩ = Re ⟨dβ|a (qβ†b)† + b (qβ†a)†⟩
template <class T>
void HubbardProjectors::propagate_overlap(Batch batch, ConstOrbitalView a, ConstOrbitalView b,
                                          const GradientSink& sink) const {
  const Executor& exec = basis_.executor();
  for (const auto& chunk : beta_.functions().chunks(basis_.batching().atoms_per_chunk)) {
    Orbitals beta = beta_.functions().evaluate(batch, chunk);
    const auto charges_of = [&](ConstOrbitalView f) {
      return beta_.couple<T>(beta_.overlap_charges().view(), batch, chunk,
                             overlap<T>(basis_, beta.view(), f).view());
    };
    const Array<T, 3> q_a = charges_of(a);
    const Array<T, 3> q_b = charges_of(b);
    const OrbitalView w = beta.view();
    linalg::gemm<T>(exec, Op::none, Op::adjoint, T{1}, a.as<T>(), q_b.view(), T{0}, w.as<T>());
    linalg::gemm<T>(exec, Op::none, Op::adjoint, T{1}, b.as<T>(), q_a.view(), T{1}, w.as<T>());
    sink(beta_.functions(), batch, chunk, w);
  }
}

}  // namespace swell
