#include "workflow/extrapolation.hpp"

#include <algorithm>
#include <valarray>

#include "core/timer.hpp"
#include "linalg/scaling.hpp"
#include "linalg/vector_ops.hpp"
#include "scf/initial_guess.hpp"

namespace swell {
namespace {

using Move = std::valarray<double>;

double dot(const Move& a, const Move& b) { return (a * b).sum(); }

/// The displacements of the atoms within the cell, and of the lattice vectors.
Move difference(const Crystal& to, const Crystal& from) {
  std::vector<double> all;
  const auto append = [&](Vec3 v) { all.insert(all.end(), {v.x, v.y, v.z}); };
  for (std::size_t a = 0; a < to.atoms.size(); ++a) {
    append(from.lattice.cartesian(to.atoms[a].position - from.atoms[a].position));
  }
  for (int i = 0; i < 3; ++i) append(to.lattice.vectors[i] - from.lattice.vectors[i]);
  return {all.data(), all.size()};
}

/// The cᵢ that minimise |Σ cᵢ offsets[i]|, with Σ cᵢ = 1, for the offsets of
/// up to three past geometries from the new one. Ridge regression keeps them small where the
/// geometries lie on one line, or the new one far outside them.
std::vector<double> fit(const std::vector<Move>& offsets) {
  const auto column = [&](std::size_t i) -> Move {
    return offsets[i < offsets.size() ? i : 0] - offsets[0];
  };
  const Move a = column(1);
  const Move b = column(2);
  const double ridge = 1e-4 * dot(offsets[0], offsets[0]) + 1e-30;
  const Mat3 normal{
      {dot(a, a) + ridge, dot(a, b), 0}, {dot(a, b), dot(b, b) + ridge, 0}, {0, 0, 1}};
  const Vec3 c = inverse(normal) * Vec3{-dot(a, offsets[0]), -dot(b, offsets[0]), 0};
  std::vector<double> weights{1 - c.x - c.y, c.x, c.y};
  weights.resize(offsets.size());
  return weights;
}

/// Of the energy: from what the fit misses, and from the curvature that it neglects. The factors
/// are on the low side, which costs a little work, whereas too high a one could end the SCF early.
double expected_error(const std::vector<Move>& offsets, const std::vector<double>& weights) {
  Move miss(offsets[0].size());
  Move spread(offsets[0].size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    miss += weights[i] * offsets[i];
    spread += weights[i] * offsets[i] * offsets[i];
  }
  return 1e-2 * dot(miss, miss) + 1e-3 * dot(spread, spread);
}

Crystal crystal_of(const KohnSham& problem) {
  return {problem.basis().lattice(), problem.ions().atoms()};
}

void add_free_atoms(const KohnSham& problem, double factor, Density& rho) {
  linalg::axpy(problem.basis().executor(), factor, atomic_densities(problem).field().view()[0],
               rho.field.view()[0]);
}

}  // namespace

void Extrapolator::record(const KohnSham& problem, const Density& rho, Orbitals psi) {
  const Basis& basis = problem.basis();
  const Timer timer{basis.executor(), "extrapolation"};
  Solution latest{
      crystal_of(problem),
      {rho.field.copy(), SiteMatrices::copy_of(basis.executor(), rho.occupancies.view()),
       SiteMatrices::copy_of(basis.executor(), rho.hubbard.view())},
      std::move(psi)};
  add_free_atoms(problem, -1, latest.bonding);
  if (problem.projectors().has_overlap() && latest.psi.size() > 0) {
    for (const Batch batch : basis.batches()) {
      const OrbitalView part = part_of(latest.psi.view(), batch);
      orthonormalize(basis, part, part);
    }
  }
  past_.push_front(std::move(latest));
}

/// Strain conserves Ωρ(G).
Density Extrapolator::predict_density(const KohnSham& problem,
                                      const std::vector<double>& weights) const {
  const Executor& exec = problem.basis().executor();
  Density rho{ReciprocalField::zeros(exec, past_[0].bonding.field.extents()),
              SiteMatrices::zeros(exec, past_[0].bonding.occupancies.extents()),
              SiteMatrices::zeros(exec, past_[0].bonding.hubbard.extents())};
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const Density& bonding = past_[i].bonding;
    const double compression = past_[i].crystal.lattice.volume() / problem.basis().volume();
    linalg::axpy(exec, weights[i] * compression, bonding.field.view(), rho.field.view());
    if (rho.hubbard.size() > 0) {
      linalg::axpy(exec, weights[i], bonding.hubbard.view(), rho.hubbard.view());
    }
    if (rho.occupancies.size() == 0) continue;
    linalg::axpy(exec, weights[i], bonding.occupancies.view(), rho.occupancies.view());
  }
  add_free_atoms(problem, 1, rho);
  return rho;
}

/// ψ = ψ₀ + (1 − P₀) Σ cᵢ Pᵢ ψ₀, where Pᵢ projects on the orbitals of geometry i. Projectors do not
/// mind how the bands mix, and a change that is orthogonal to ψ₀ keeps them independent.
Orbitals Extrapolator::predict_orbitals(const Basis& basis, const std::vector<double>& weights) {
  if (weights.size() == 1) {
    return spare_orbitals_ == 0 ? std::move(past_[0].psi)
                                : Orbitals::copy_of(basis.executor(), past_[0].psi.view());
  }
  const Executor& exec = basis.executor();
  Orbitals result = Orbitals::zeros(exec, past_[0].psi.extents());
  basis.for_each_batch_concurrently([&](Batch batch) {
    const ConstOrbitalView latest = part_of(past_[0].psi.view(), batch);
    const OrbitalView psi = part_of(result.view(), batch);
    const auto add_projection = [&](double factor, ConstOrbitalView onto, ConstOrbitalView of) {
      with_scalar_type(basis, [&]<class T>(T) {
        add_combination<T>(basis, factor, onto, overlap<T>(basis, onto, of).view(), psi);
      });
    };
    for (std::size_t i = 1; i < weights.size(); ++i) {
      add_projection(weights[i], part_of(past_[i].psi.view(), batch), latest);
    }
    add_projection(-1, latest, psi);
    linalg::axpy(exec, 1.0, latest, psi);
  });
  return result;
}

ScfStart Extrapolator::predict(const KohnSham& problem, double tolerance) {
  const Timer timer{problem.basis().executor(), "extrapolation"};
  std::vector<Move> offsets;
  for (const Solution& each : past_)
    offsets.push_back(difference(each.crystal, crystal_of(problem)));
  const std::vector<double> weights = fit(offsets);
  ScfStart start{.rho = predict_density(problem, weights),
                 .error = std::max(expected_error(offsets, weights), tolerance)};
  const auto lacks_orbitals = [](const Solution& each) { return each.psi.size() == 0; };
  offsets.resize(std::find_if(past_.begin() + 1, past_.end(), lacks_orbitals) - past_.begin());
  start.psi = predict_orbitals(problem.basis(), fit(offsets));

  past_.resize(std::min(std::ssize(past_), depth - 1));
  for (Index i = spare_orbitals_; i < std::ssize(past_); ++i) past_[i].psi = {};
  return start;
}

}  // namespace swell
