#include "scf/observables.hpp"

#include <algorithm>

#include "core/timer.hpp"
#include "linalg/vector_ops.hpp"
#include "scf/initial_guess.hpp"

namespace swell {
namespace {

/// The forces are of first order in what is left of the SCF error. Most of that goes if the input
/// density is taken to move with the atoms: F_a = −∫ (V_out − V_in) ∂ρ_a/∂τ_a.
/// Chan, Bohnen and Ho, Phys. Rev. B 47, 4771 (1993).
Forces residual_forces(const ScfSolution& solution) {
  const KohnSham& problem = solution.H->problem();
  const Executor& exec = problem.basis().executor();
  ReciprocalField change = spin_average(exec, Hamiltonian{problem, solution.rho_out}.potential());
  linalg::axpy(exec, -1.0, spin_average(exec, solution.H->potential()).view()[0], change.view()[0]);
  return atomic_densities(problem).forces(change.view()[0]);
}

}  // namespace

std::vector<EnergyTerm> energy_terms(const ScfSolution& solution) {
  const Timer timer{solution.H->basis().executor(), "energies"};
  std::vector<EnergyTerm> terms;
  for (const auto& term : solution.H->problem().terms()) {
    const auto has_its_name = [&](const EnergyTerm& other) { return other.name == term->name(); };
    auto entry = std::find_if(terms.begin(), terms.end(), has_its_name);
    if (entry == terms.end()) entry = terms.insert(entry, {term->name()});
    entry->value += term->energy(solution.state());
  }
  if (!solution.occupations.fermi_levels.empty()) {
    terms.push_back({"smearing", solution.occupations.entropy_term});
  }
  return terms;
}

Forces forces(const ScfSolution& solution, const Symmetry& symmetry) {
  const Basis& basis = solution.H->basis();
  const Timer timer{basis.executor(), "forces"};
  Forces total = residual_forces(solution);
  for (const auto& term : solution.H->problem().terms()) term->add_forces(solution.state(), total);

  Vec3 sum{};
  for (const Vec3 force : total) sum += force;
  for (Vec3& force : total) force -= sum / static_cast<double>(total.size());
  return symmetrize(symmetry, basis.lattice(), total);
}

Mat3 stress(const ScfSolution& solution, const Symmetry& symmetry) {
  const Basis& basis = solution.H->basis();
  const Timer timer{basis.executor(), "stress"};
  Mat3 derivative{};
  for (const auto& term : solution.H->problem().terms()) {
    derivative += term->strain_derivative(solution.state());
  }
  return symmetrize(symmetry, basis.lattice(),
                    (derivative + transpose(derivative)) / (-2 * basis.volume()));
}

}  // namespace swell
