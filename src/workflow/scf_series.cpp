#include "workflow/scf_series.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "core/error.hpp"
#include "core/gpu_twin.hpp"
#include "scf/observables.hpp"
#include "workflow/extrapolation.hpp"
#include "workflow/motion.hpp"
#include "workflow/scf_stages.hpp"

namespace swell {
namespace {

template <class T, class Equal>
bool all_pairs(const std::vector<T>& a, const std::vector<T>& b, Equal equal) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), equal);
}

bool is_same_system(const Calculation& a, const Calculation& b) {
  const auto is_same_kind = [](const Species& x, const Species& y) {
    return x.pseudo.checksum == y.pseudo.checksum && x.starting_moment() == y.starting_moment() &&
           x.hubbard.has_value() == y.hubbard.has_value();
  };
  return all_pairs(a.species, b.species, is_same_kind) &&
         all_pairs(a.crystal.atoms, b.crystal.atoms,
                   [](const Atom& x, const Atom& y) { return x.species == y.species; }) &&
         a.discretization.n_fields() == b.discretization.n_fields() &&
         a.discretization.spinors == b.discretization.spinors && a.functional == b.functional &&
         a.electrons.count == b.electrons.count && a.electrons.n_bands == b.electrons.n_bands &&
         a.electrons.magnetization == b.electrons.magnetization;
}

/// Farther off, an old solution is no better a start than free atoms, and may hold the SCF in
/// another state than they would lead to.
bool is_near(const Crystal& a, const Crystal& b) {
  constexpr double most_strain = 0.03;
  constexpr double farthest_move = 0.5;  // bohr
  for (int i = 0; i < 3; ++i) {
    const Vec3 vector = a.lattice.vectors[i];
    if (norm(b.lattice.vectors[i] - vector) > most_strain * norm(vector)) return false;
  }
  return all_pairs(a.atoms, b.atoms, [&](const Atom& x, const Atom& y) {
    return norm(a.lattice.cartesian(x.position - y.position)) < farthest_move;
  });
}

bool has_same_kpoints(const Discretization& a, const Discretization& b) {
  return a.real_orbitals == b.real_orbitals &&
         all_pairs(a.kpoints, b.kpoints, [](const KPoint& x, const KPoint& y) {
           return x.position == y.position && x.weight == y.weight;
         });
}

bool has_same_basis(const Calculation& one, const Calculation& other) {
  const Discretization& a = one.discretization;
  const Discretization& b = other.discretization;
  return one.crystal.lattice.vectors == other.crystal.lattice.vectors && has_same_kpoints(a, b) &&
         a.wave_cutoff == b.wave_cutoff && a.density_cutoff == b.density_cutoff &&
         a.grid == b.grid && a.smooth_grid == b.smooth_grid &&
         one.scf.precision == other.scf.precision &&
         bands_with_buffer(one) == bands_with_buffer(other);
}

/// No SCF leaves m = 0, so a moment that has collapsed would never come back.
bool has_lost_its_moment(const ScfSolution& scf) {
  constexpr double least_moment = 0.05;
  return scf.H->basis().n_fields() > 1 && scf.history.back().absolute_magnetization < least_moment;
}

OrbitalSource held_on_host(std::vector<OrbitalCoefficients> blocks, int n_kpoints, Index n_bands) {
  return {n_bands, [=, blocks = std::move(blocks)](int spin, int k, Range bands) {
            const OrbitalCoefficients& all = blocks[k + n_kpoints * spin];
            const Index length = std::ssize(all.values) / n_bands;
            const auto first = all.values.begin() + length * bands.first;
            return OrbitalCoefficients{all.miller, {first, first + length * bands.count}};
          }};
}

class Series final : public ScfSeries {
 public:
  explicit Series(const Executor& exec) : exec_{exec} {}

  GroundState solve(Calculation calculation, const RunHooks& hooks) override {
    // Whatever goes wrong from here on takes the state with it.
    std::unique_ptr<Stage> stage = std::move(stage_);
    const bool continues = stage && is_same_system(stage->calculation, calculation) &&
                           is_near(stage->calculation.crystal, calculation.crystal) &&
                           !has_lost_its_moment(stage->scf);
    ScfStart start;
    if (continues && has_same_basis(stage->calculation, calculation)) {
      start = move_atoms(*stage, std::move(calculation));
    } else {
      const SavedState saved = continues ? take_to_host(*stage, calculation) : SavedState{};
      stage.reset();
      stage = set_up(std::move(calculation));
      start = starting_point(*stage->problem, stage->calculation, saved);
    }
    stage->scf = run_scf(*stage->problem, stage->calculation, std::move(start), hooks);
    stage->scf.mixer.reset();
    GroundState result{.converged = stage->scf.converged,
                       .stopped = !stage->scf.converged && hooks.should_stop(),
                       .history = stage->scf.history,
                       .terms = energy_terms(stage->scf)};
    for (const EnergyTerm& term : result.terms) result.energy += term.value;
    if (result.converged) stage_ = std::move(stage);
    return result;
  }

  std::vector<Vec3> forces() const override {
    return swell::forces(latest().scf, latest().calculation.symmetry);
  }

  Mat3 stress() const override {
    return swell::stress(latest().scf, latest().calculation.symmetry);
  }

  GroundState ground_state() override { return complete(latest().scf, latest().calculation); }

 private:
  /// Each member refers to those above it.
  struct Stage {
    Calculation calculation;
    std::shared_ptr<const Basis> basis;
    std::unique_ptr<const KohnSham> problem;
    ScfSolution scf;
    Extrapolator extrapolator{0};
  };

  Stage& latest() const {
    if (!stage_) throw ArgumentError{"there is no converged solution to take that from"};
    return *stage_;
  }

  std::unique_ptr<Stage> set_up(Calculation calculation) const {
    const auto available = static_cast<double>(exec_.available_bytes());
    MemoryPlan plan = plan_memory(calculation, exec_.memory(), available);
    if (plan.total_bytes() > available) {
      const auto mebibytes = [](double bytes) { return std::to_string(Index(bytes / 0x1p20)); };
      throw InputError{"the calculation needs " + mebibytes(plan.total_bytes()) +
                       " MiB of memory, but " + mebibytes(available) +
                       " are free. Lower the cutoffs, nbnd or the number of k-points."};
    }
    plan_extrapolation(plan, available);
    auto stage = std::make_unique<Stage>();
    stage->calculation = std::move(calculation);
    stage->extrapolator = Extrapolator{plan.spare_orbitals};
    const Lattice& lattice = stage->calculation.crystal.lattice;
    stage->basis = make_basis(exec_, lattice, lattice, stage->calculation.discretization, plan);
    stage->problem = place_atoms(*stage->basis, stage->calculation);
    return stage;
  }

  static ScfStart move_atoms(Stage& stage, Calculation calculation) {
    stage.extrapolator.record(*stage.problem, stage.scf.rho_in, std::move(stage.scf.bands.psi));
    stage.scf = {};
    stage.problem.reset();
    stage.calculation = std::move(calculation);
    stage.problem = place_atoms(*stage.basis, stage.calculation);
    return stage.extrapolator.predict(*stage.problem, stage.calculation.scf.tolerance);
  }

  /// What can start an SCF in another basis, so that the old one may go before the new one comes.
  static SavedState take_to_host(const Stage& stage, const Calculation& next) {
    const GroundState old = describe(stage.scf, stage.calculation);
    SavedState saved{.density = old.density, .error = 1e-7 * next.electrons.count};
    const Discretization& basis = stage.calculation.discretization;
    if (!has_same_kpoints(basis, next.discretization)) return saved;
    const auto n_kpoints = static_cast<int>(basis.kpoints.size());
    std::vector<OrbitalCoefficients> blocks(n_kpoints * basis.n_spins);
    for (int i = 0; i < std::ssize(blocks); ++i)
      blocks[i] = old.orbitals(i / n_kpoints, i % n_kpoints);
    saved.orbitals = held_on_host(std::move(blocks), n_kpoints, old.orbitals.n_bands);
    return saved;
  }

  Executor exec_;
  std::unique_ptr<Stage> stage_;
};

}  // namespace

std::unique_ptr<ScfSeries> open_scf_series(const Executor& exec) {
  if (needs_twin(exec)) return gpu_twin<open_scf_series>()(exec);
  return std::make_unique<Series>(exec);
}

}  // namespace swell
