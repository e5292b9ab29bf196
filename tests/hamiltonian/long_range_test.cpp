// Dispersion, fields and the corrections for images are derivatives of their energies. They depend
// on the density alone, which is held fixed here.
#include <functional>

#include "core/error.hpp"
#include "hamiltonian/dispersion_d3.hpp"
#include "linalg/scaling.hpp"
#include "scf/initial_guess.hpp"
#include "support/models.hpp"

namespace swell {
namespace {

using test::System;

struct Correction {
  std::string name;
  LongRange long_range;
  bool has_stress = false;
};

std::vector<Correction> corrections() {
  const GrimmeD2 d2{.scale = 0.75, .range = 60, .c6 = {30, 160}, .radii = {1.7, 2.2}};
  // The three-body term is slow in so dense a crystal; a comparison with pw.x covers it.
  const GrimmeD3 d3{.three_body = false, .functional = "pbe", .atomic_numbers = {6, 14}};
  Sawtooth field{.axis = 1, .maximum = 0.7, .fall = 0.2, .field = 0.02};
  Sawtooth dipole = field;
  dipole.cancels_dipole = true;
  return {{"d2", {.d2 = d2}, true},
          {"d3", {.d3 = d3}, true},
          {"field", {.sawtooth = field}},
          {"dipole", {.sawtooth = dipole}},
          {"molecule", {.martyna_tuckerman = MartynaTuckerman{0.5}}},
          {"layer", {.is_isolated_layer = true}, true}};
}

/// The terms that a correction adds to those of the periodic crystal.
class LongRangeTerms : public test::OnLinkedDevice, public testing::WithParamInterface<Correction> {
 protected:
  using Quantity = std::function<double(const Term&, const State&)>;

  void SetUp() override {
    OnLinkedDevice::SetUp();
    if (IsSkipped()) return;
    calculation = test::distorted_crystal({"sic", "gth-lda", "gth-lda", test::magnetic});
    calculation.crystal.lattice.vectors = {{6.1, 0.3, 0}, {0.5, 5.6, 0}, {0, 0, 6.6}};
    const System periodic{exec, calculation, calculation.crystal};
    rho = initial_density(periodic.problem, calculation.electrons);
    n_periodic_terms_ = periodic.problem.terms().size();
    calculation.long_range = GetParam().long_range;
    try {
      if (calculation.long_range.d3) require_d3(*calculation.long_range.d3);
    } catch (const InputError&) {
      GTEST_SKIP() << "built without s-dftd3";
    }
  }

  /// With ρ scaled so that its electrons stay as many.
  double sum(const Crystal& crystal, const Quantity& quantity, double scale = 1) const {
    const System system{exec, calculation, crystal};
    Density scaled{.field = rho.field.copy()};
    linalg::scale(exec, scaled.field.view(),
                  scale * calculation.crystal.lattice.volume() / crystal.lattice.volume());
    double total = 0;
    for (std::size_t i = n_periodic_terms_; i < system.problem.terms().size(); ++i) {
      total += quantity(*system.problem.terms()[i], {.rho = scaled});
    }
    return total;
  }

  double energy(const Crystal& crystal, double scale = 1) const {
    return sum(crystal, &Term::energy, scale);
  }

  /// The step is small enough that no pair crosses a cutoff that matters.
  static void expect_slope(double analytic, const std::function<double(double)>& energy_at) {
    constexpr double h = 1e-5;
    const double numerical = (energy_at(h) - energy_at(-h)) / (2 * h);
    ASSERT_GT(std::abs(numerical), 1e-4) << "a flat direction would prove nothing";
    EXPECT_NEAR(analytic, numerical, 1e-7);
  }

  Calculation calculation;
  Density rho;

 private:
  std::size_t n_periodic_terms_ = 0;
};
INSTANTIATE_TEST_SUITE_P(, LongRangeTerms, testing::ValuesIn(corrections()),
                         [](const auto& info) { return info.param.name; });

TEST_P(LongRangeTerms, ForcesStressAndPotentialAreDerivativesOfTheEnergy) {
  const Crystal& crystal = calculation.crystal;
  const Vec3 direction{0.6, -0.9, 0.5};
  const auto along_direction = [&](const Term& term, const State& state) {
    Forces forces(crystal.atoms.size());
    term.add_forces(state, forces);
    return -dot(forces[1], direction);
  };
  expect_slope(sum(crystal, along_direction), [&](double distance) {
    Crystal moved = crystal;
    moved.atoms[1].position += crystal.lattice.fractional(distance * direction);
    return energy(moved);
  });

  if (GetParam().has_stress) {
    const Mat3 strain{{0.05, 0.03, 0}, {0.03, -0.02, 0}, {0, 0, 0.04}};
    const auto along_strain = [&](const Term& term, const State& state) {
      return trace(term.strain_derivative(state) * strain);
    };
    expect_slope(sum(crystal, along_strain), [&](double size) {
      Crystal strained = crystal;
      strained.lattice.vectors = crystal.lattice.vectors * (identity3() + size * strain);
      return energy(strained);
    });
  }

  if (calculation.long_range.d2 || calculation.long_range.d3) return;
  const System system{exec, calculation, crystal};
  const auto along_density = [&](const Term& term, const State& state) {
    Potential V = Potential::zero(system.basis, state.rho);
    static_cast<const DensityTerm&>(term).add_potential(state.rho, V);
    const ReciprocalField local = system.basis.dense_share().to_reciprocal(V.local.view());
    return 0.1 * system.basis.dense().integrate_product(local.view()[0], state.rho.total());
  };
  expect_slope(sum(crystal, along_density),
               [&](double step) { return energy(crystal, 1 + 0.1 * step); });
}

using IsolatedIons = test::OnLinkedDevice;

TEST_F(IsolatedIons, RepelAsInFreeSpace) {
  const Calculation calculation =
      read_job(
          "&system ibrav=3, celldm(1)=18, nat=2, ntyp=1, ecutwfc=12, assume_isolated='mt' /\n"
          "ATOMIC_SPECIES\nH 1 gth-lda\nATOMIC_POSITIONS bohr\nH 0 0 0\nH 1.2 0 1.6\nK_POINTS "
          "gamma\n",
          "pair", {})
          .calculation;
  const System system{exec, calculation, calculation.crystal};
  const Density rho = initial_density(system.problem, calculation.electrons);
  double energy = 0;
  for (const auto& term : system.problem.terms()) {
    if (term->name() == "ewald") energy += term->energy({.rho = rho});
  }
  EXPECT_NEAR(energy, 0.5, 1e-6);
}

}  // namespace
}  // namespace swell
