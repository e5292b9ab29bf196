// Forces, stress and H are derivatives of the energy. Plane waves do not move with the atoms, so
// this holds for any frozen orbitals and needs no SCF.
#include <functional>
#include <numeric>
#include <random>

#include "linalg/vector_ops.hpp"
#include "scf/initial_guess.hpp"
#include "support/models.hpp"

namespace swell {
namespace {

using test::System;
using TermValues = std::vector<double>;

/// Orbitals with made-up weights and eigenvalues. They are the first guess of an SCF, whose smooth,
/// positive density keeps exchange and correlation away from their thresholds.
struct Frozen {
  explicit Frozen(const System& system, const Calculation& calculation) {
    const Hamiltonian H{system.problem, initial_density(system.problem, calculation.electrons)};
    psi = initial_bands(H, system.basis.waves().n_components() == 2 ? 15 : 9, {}).psi;
    const Extents<2> extents{psi.extent(1), psi.extent(2)};
    std::vector<double> f, epsilon, products;
    for (Index i = 0; i < extents[0] * extents[1]; ++i) {
      f.push_back((1.2 + 0.3 * std::sin(1.0 * i)) / static_cast<double>(extents[1]));
      epsilon.push_back(std::cos(2.0 * i));
      products.push_back(f.back() * epsilon.back());
    }
    weights = to_device<2>(psi.executor(), f, extents);
    eigenvalues = to_device<2>(psi.executor(), epsilon, extents);
    weighted_eigenvalues = to_device<2>(psi.executor(), products, extents);
  }

  /// Calls use(term, state) for each term.
  void for_each_term(const KohnSham& problem,
                     const std::function<void(const Term&, const State&)>& use) const {
    const Density rho = problem.density(psi.view(), weights.view());
    const Hamiltonian H{problem, rho};
    const State state{psi.view(),    weights.view(), eigenvalues.view(), rho,
                      H.potential(), H.couplings(),  H.hubbard()};
    for (const auto& term : problem.terms()) use(*term, state);
  }

  /// Of each term and, last, of the constraint: −Σ f ε ⟨ψ|S − 1|ψ⟩.
  TermValues energies(const KohnSham& problem) const {
    TermValues values;
    for_each_term(problem, [&](const Term& term, const State& state) {
      values.push_back(term.energy(state));
    });
    const Projectors& projectors = problem.projectors();
    const SiteMatrices rho = projectors.occupancies(psi.view(), weighted_eigenvalues.view());
    values.push_back(projectors.has_overlap()
                         ? -linalg::dot(psi.executor(), rho.view().flat(),
                                        projectors.overlap_charges().view().flat())
                         : 0);
    return values;
  }

  Orbitals psi;
  BandValues weights, eigenvalues, weighted_eigenvalues;
};

/// The error of a central difference, h² E‴/6, is below 1e-8 for |E‴| < 600; rounding adds less.
/// Exchange and correlation of noncollinear moments bend sharply where |m| is small.
double step_for(const Calculation& calculation) {
  return calculation.discretization.noncollinear_moments ? 2e-6 : 1e-5;
}
constexpr double tolerance = 1e-7;

TermValues slopes(double h, const std::function<TermValues(double)>& energies_at) {
  TermValues result = energies_at(h);
  const TermValues below = energies_at(-h);
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = (result[i] - below[i]) / (2 * h);
  return result;
}

double sum(const TermValues& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

class Derivatives : public test::WithModel {
 protected:
  /// Term by term. Augmentation makes the density itself depend on the atoms, and the non-local
  /// term answers for all of that, so only the totals can then be compared.
  static void expect_equal(const KohnSham& problem, const TermValues& analytic,
                           const TermValues& numerical) {
    ASSERT_GT(std::abs(sum(numerical)), 1e-3) << "a flat direction would prove nothing";
    EXPECT_NEAR(sum(analytic), sum(numerical), tolerance);
    if (problem.projectors().has_overlap()) return;
    for (std::size_t i = 0; i < analytic.size(); ++i) {
      EXPECT_NEAR(analytic[i], numerical[i], tolerance) << problem.terms()[i]->name();
    }
  }

  Vec3 random_vector() { return {uniform_(engine_), uniform_(engine_), uniform_(engine_)}; }

 private:
  std::mt19937 engine_{1};
  std::uniform_real_distribution<double> uniform_{-1, 1};
};
INSTANTIATE_TEST_SUITE_P(, Derivatives, testing::ValuesIn(test::all_models()), test::model_name);
INSTANTIATE_TEST_SUITE_P(Hubbard, Derivatives, testing::ValuesIn(test::hubbard_models()),
                         test::model_name);

TEST_P(Derivatives, ForcesAreMinusTheEnergyGradient) {
  const Calculation calculation = test::distorted_crystal(GetParam());
  const System system{exec, calculation, calculation.crystal};
  const Frozen frozen{system, calculation};
  const Forces direction{random_vector(), random_vector(), random_vector()};

  TermValues analytic;
  frozen.for_each_term(system.problem, [&](const Term& term, const State& state) {
    Forces forces(direction.size());
    term.add_forces(state, forces);
    analytic.push_back(0);
    for (std::size_t a = 0; a < forces.size(); ++a) analytic.back() -= dot(forces[a], direction[a]);
  });
  expect_equal(system.problem, analytic, slopes(step_for(calculation), [&](double distance) {
                 Crystal moved = calculation.crystal;
                 for (std::size_t a = 0; a < direction.size(); ++a) {
                   moved.atoms[a].position += moved.lattice.fractional(distance * direction[a]);
                 }
                 return frozen.energies(System{exec, calculation, moved}.problem);
               }));
}

TEST_P(Derivatives, StressIsTheStrainDerivative) {
  const Calculation calculation = test::distorted_crystal(GetParam());
  const System system{exec, calculation, calculation.crystal};
  const Frozen frozen{system, calculation};
  const Mat3 random{random_vector(), random_vector(), random_vector()};
  const Mat3 strain = 0.1 * (random + transpose(random));

  TermValues analytic;
  frozen.for_each_term(system.problem, [&](const Term& term, const State& state) {
    analytic.push_back(trace(term.strain_derivative(state) * strain));
  });
  expect_equal(system.problem, analytic, slopes(step_for(calculation), [&](double size) {
                 Crystal strained = calculation.crystal;
                 strained.lattice.vectors =
                     strained.lattice.vectors * (identity3() + size * strain);
                 return frozen.energies(System{exec, calculation, strained}.problem);
               }));
}

/// dE = 2 Re Σ f ⟨dψ|H − ε(S − 1)|ψ⟩, which tests every potential, the screening and PAW's D_ij.
TEST_P(Derivatives, HamiltonianIsTheGradientInTheOrbitals) {
  const Calculation calculation = test::distorted_crystal(GetParam());
  const System system{exec, calculation, calculation.crystal};
  Frozen frozen{system, calculation};
  const Batch all = system.basis.waves().all();
  const Orbitals psi = frozen.psi.copy();
  Orbitals change{exec, psi.extents()}, h_psi{exec, psi.extents()}, s_psi = psi.copy();
  randomize(system.basis, all, change.view(), 0);

  const Hamiltonian H{system.problem, system.problem.density(psi.view(), frozen.weights.view())};
  BatchHamiltonian{H, all}.apply(psi.view(), h_psi.view(), s_psi.view());
  linalg::axpy(exec, -1.0, psi.view(), s_psi.view());
  const auto weighted_overlap = [&](const Orbitals& other, const BandValues& weights) {
    BandValues overlaps{exec, weights.extents()};
    linalg::dot(exec, change.view().as<double>(), other.view().as<double>(), overlaps.view());
    return 2 * linalg::dot(exec, overlaps.view().flat(), weights.view().flat());
  };
  const double analytic = weighted_overlap(h_psi, frozen.weights) -
                          weighted_overlap(s_psi, frozen.weighted_eigenvalues);

  const double numerical = sum(slopes(step_for(calculation), [&](double step) {
    frozen.psi = psi.copy();
    linalg::axpy(exec, step, change.view(), frozen.psi.view());
    return frozen.energies(system.problem);
  }));
  ASSERT_GT(std::abs(numerical), 1e-3) << "a flat direction would prove nothing";
  EXPECT_NEAR(analytic, numerical, tolerance);
}

using Madelung = test::OnLinkedDevice;

/// Point charges in a background: E = −1.79185851 Z² / 2r_s for bcc (Fuchs 1935; Coldwell-Horsfall
/// and Maradudin 1960). The cutoff moves the split between the two sums.
TEST_F(Madelung, EwaldEnergyIsThatOfTheWignerCrystal) {
  for (const std::string cutoff : {"3", "25"}) {
    const Calculation calculation =
        read_job("&system ibrav=3, celldm(1)=7, nat=1, ntyp=1, ecutwfc=" + cutoff +
                     " /\n"
                     "ATOMIC_SPECIES\nSi 28 gth-lda\nATOMIC_POSITIONS crystal\nSi 0.1 0.2 0.3\n",
                 "bcc", {})
            .calculation;
    const System system{exec, calculation, calculation.crystal};
    const Density rho = initial_density(system.problem, calculation.electrons);
    const double r_s = std::cbrt(3 * system.basis.volume() / (4 * pi));
    const Term& ewald = *system.problem.terms().back();
    ASSERT_EQ(ewald.name(), "ewald");
    EXPECT_NEAR(ewald.energy({.rho = rho}), -1.79185851 * 16 / (2 * r_s), 3e-8);
  }
}

}  // namespace
}  // namespace swell
