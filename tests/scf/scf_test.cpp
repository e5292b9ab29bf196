#include "scf/scf.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "linalg/eigensolver.hpp"
#include "scf/initial_guess.hpp"
#include "support/models.hpp"
#include "workflow/ground_state.hpp"

namespace swell {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

constexpr Smearing smearings[] = {Smearing::gaussian, Smearing::methfessel_paxton,
                                  Smearing::marzari_vanderbilt, Smearing::fermi_dirac};

/// The free energy is stationary in the occupations if ds/dx = x df/dx.
TEST(Smearing, EntropyBelongsToTheOccupation) {
  for (const Smearing smearing : smearings) {
    for (const double x : {-3.0, -0.7, 0.2, 1.1, 2.5}) {
      const SmearedStep above = smeared_step(smearing, x + 1e-5);
      const SmearedStep below = smeared_step(smearing, x - 1e-5);
      EXPECT_NEAR((above.entropy - below.entropy) / 2e-5,
                  x * (above.occupation - below.occupation) / 2e-5, 1e-9);
    }
  }
}

TEST(Smearing, EachSpinGetsItsElectrons) {
  const Discretization basis{.kpoints = {{.weight = 0.25}, {.weight = 0.75}}, .n_spins = 2};
  std::vector<double> levels(4 * 6);
  for (int i = 0; i < std::ssize(levels); ++i) levels[i] = 0.1 * (i % 6) + 0.04 * std::sin(i);
  for (const Smearing smearing : smearings) {
    const Electrons electrons{.count = 5.5,
                              .magnetization = 0.9,
                              .n_bands = 5,
                              .smearing = smearing,
                              .smearing_width = 0.05};
    const std::vector<double> weights = occupy(levels, basis, electrons).weights;
    EXPECT_NEAR(std::accumulate(weights.begin(), weights.begin() + 12, 0.0), 3.2, 1e-11);
    EXPECT_NEAR(std::accumulate(weights.begin() + 12, weights.end(), 0.0), 2.3, 1e-11);
    EXPECT_EQ(weights[5], 0) << "a buffer band";
  }
}

/// The whole spectrum of a complex block, from H and S on every plane wave.
std::vector<double> dense_spectrum(const Hamiltonian& H, Index block) {
  const Basis& basis = H.basis();
  const Executor& exec = basis.executor();
  const Index length = basis.waves().length();
  const Index n = std::ssize(basis.waves().miller(block));
  std::vector<Complex<double>> identity(length * n, 0);
  for (Index i = 0; i < n; ++i) identity[i + length * i] = 1;
  const Orbitals waves = to_device<3>(exec, identity, {length, n, 1});
  Orbitals h = waves.copy(), s = waves.copy(), vectors{exec, {n, n, 1}};
  BatchHamiltonian{H, {block, 1}}.apply(waves.view(), h.view(), s.view());
  BandValues values{exec, {n, 1}};
  Array<int> status{exec, {1}};
  linalg::lowest_eigenpairs(exec, h.view().slice(0, 0, n), s.view().slice(0, 0, n), values.view(),
                            vectors.view(), status.view(), linalg::Route::vendor);
  return to_host(values);
}

class Eigensolver : public test::OnLinkedDevice {
 protected:
  /// From the atomic orbitals, which `n_bands` may outnumber.
  void expect_dense_spectrum(const Calculation& calculation, Precision precision, Index n_bands,
                             Index n_checked) {
    const test::System system{exec, calculation, calculation.crystal, test::unlimited(precision)};
    const Hamiltonian H{system.problem, initial_density(system.problem, calculation.electrons)};
    if (n_bands < 0) n_bands += system.basis.waves().smallest_dimension();
    Bands bands = initial_bands(H, n_bands, {});
    for (int pass = 0; pass < 12; ++pass)
      improve_bands(H, bands, std::vector(bands.eigenvalues.size(), 1e-16));

    const auto overlaps =
        to_host(BatchHamiltonian{H, system.basis.waves().all()}.overlap_matrix<Complex<double>>(
            bands.psi.view()));
    for (Index e = 0; e < std::ssize(overlaps); ++e) {
      ASSERT_LT(abs2(overlaps[e] - (e % n_bands == e / n_bands % n_bands ? 1.0 : 0.0)), 1e-26);
    }
    for (Index block = 0; block < bands.psi.extent(2); ++block) {
      std::vector<double> exact = dense_spectrum(H, block);
      exact.resize(n_checked);
      EXPECT_THAT(to_host(exec, bands.eigenvalues.view()[block].slice(0, 0, n_checked)),
                  Pointwise(DoubleNear(1e-11), exact));
    }
  }
};

TEST_F(Eigensolver, AgreesWithADenseSolverInBothPrecisions) {
  for (const auto& model : {test::norm_conserving_models()[1], test::augmented_models()[1]}) {
    for (const Precision precision : {Precision::mixed, Precision::full}) {
      expect_dense_spectrum(test::distorted_crystal(model), precision, 20, 14);
    }
  }
}

/// With all but one dimension taken, every band's correction points the same way.
TEST_F(Eigensolver, SurvivesCorrectionsThatAreAllParallel) {
  Calculation calculation = test::distorted_crystal(test::norm_conserving_models()[2]);
  calculation.discretization.wave_cutoff = 2;
  expect_dense_spectrum(calculation, Precision::mixed, -1, 20);
}

class Scf : public test::OnLinkedDevice {
 protected:
  GroundState solve(const Calculation& calculation,
                    const Batching& batching = test::unlimited()) const {
    GroundState result = find_ground_state(exec, calculation, {.batching = batching});
    EXPECT_TRUE(result.converged);
    return result;
  }

  static void expect_same(const GroundState& a, const GroundState& b) {
    EXPECT_NEAR(a.energy, b.energy, 1e-11);
    for (std::size_t atom = 0; atom < a.forces.size(); ++atom)
      EXPECT_LT(norm(a.forces[atom] - b.forces[atom]), 1e-6);
    const Mat3 difference = a.stress.value() - b.stress.value();
    for (int row = 0; row < 3; ++row) EXPECT_LT(norm(difference[row]), 3e-8);
  }
};

TEST_F(Scf, PrecisionAndBatchingLeaveTheAnswerAlone) {
  const Calculation calculation = test::distorted_crystal(test::augmented_models()[1]);
  const Index threads = exec.is_gpu() ? 1 : 2;
  expect_same(
      solve(calculation, test::unlimited(Precision::full)),
      solve(calculation, {.batch_size = 3, .concurrent_batches = threads, .atoms_per_chunk = 2}));
}

TEST_F(Scf, RealOrbitalsAgreeWithComplexOnes) {
  test::Model model = test::augmented_models()[2];
  model.system += ", occupations='smearing', degauss=0.03";
  Calculation calculation = test::distorted_crystal(model);
  const GroundState real = solve(calculation);
  calculation.discretization.real_orbitals = false;
  expect_same(real, solve(calculation));
}

TEST_F(Scf, SymmetryOnlySavesWork) {
  const auto with = [&](const std::string& options) {
    return solve(
        read_job(
            "&control pseudo_dir='/usr/share/espresso/pseudo', tprnfor=.true., tstress=.true. /\n"
            "&system ibrav=2, celldm(1)=6.7, nat=2, ntyp=1, ecutwfc=14, nr1=16, nr2=16, nr3=16" +
                options +
                " /\n"
                "&electrons conv_thr=1e-13 /\nATOMIC_SPECIES\nC 12 C.pz-rrkjus.UPF\n"
                "ATOMIC_POSITIONS crystal\nC 0.13 0.13 0.13\nC -0.13 -0.13 -0.13\nK_POINTS "
                "automatic\n2 2 2 0 0 0\n",
            "diamond", {})
            .calculation);
  };
  const GroundState reduced = with("");
  const GroundState whole = with(", nosym=.true.");
  ASSERT_LT(reduced.n_plane_waves.size(), whole.n_plane_waves.size());
  expect_same(reduced, whole);
}

/// The free energy of converged runs, with PAW, spin and smearing.
TEST_F(Scf, ForcesAreMinusTheGradientOfTheFreeEnergy) {
  Calculation calculation = test::distorted_crystal(test::augmented_models()[3]);
  const GroundState middle = solve(calculation);
  constexpr double h = 1e-3;
  // The mean force is removed, so move two atoms against each other.
  const Vec3 step = calculation.crystal.lattice.fractional({h, 0, 0});
  const auto energy_after = [&](double steps) {
    calculation.crystal.atoms[0].position += steps * step;
    calculation.crystal.atoms[1].position -= steps * step;
    return solve(calculation).energy;
  };
  const double above = energy_after(1);
  const double slope = (above - energy_after(-2)) / (2 * h);
  ASSERT_GT(std::abs(slope), 1e-2);
  EXPECT_NEAR(middle.forces[0].x - middle.forces[1].x, -slope, 1e-6);
}

TEST_F(Scf, StaysWithinItsMemoryPlan) {
  for (const auto& model : {test::norm_conserving_models()[1], test::augmented_models()[0]}) {
    Calculation calculation = test::distorted_crystal(model);
    calculation.scf.tolerance = 1e-3;
    calculation.electrons.n_bands = 40;
    const MemoryPlan roomy = plan_memory(calculation, exec.memory(), 1e12);
    const MemoryPlan tight = plan_memory(calculation, exec.memory(), 0);
    EXPECT_LT(tight.total_bytes(), roomy.total_bytes());
    for (const MemoryPlan& plan : {roomy, tight}) {
      const Executor fresh = exec.is_gpu() ? Executor::gpu() : Executor::cpu();
      EXPECT_TRUE(find_ground_state(fresh, calculation, plan).converged);
      EXPECT_LT(fresh.peak_bytes(), plan.total_bytes());
    }
  }
}

}  // namespace
}  // namespace swell
