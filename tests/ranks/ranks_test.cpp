// Run under mpirun, with any number of ranks. Even a single one then goes through MPI, or through
// NCCL on a GPU, and through all the code that shares out the work.
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <random>

#include "core/device.hpp"
#include "core/transport.hpp"
#include "support/models.hpp"
#include "workflow/ground_state.hpp"

namespace swell {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

/// NCCL accepts ranks that share a GPU if NCCL_HOSTID makes them pass for different machines.
DeviceRoute route_for(const Executor& exec) {
  const std::size_t own = exec.device().identity();
  const std::vector<std::size_t> devices = Communicator::world().from_all(own);
  const bool has_own_gpu =
      std::count(devices.begin(), devices.end(), own) == 1 || std::getenv("NCCL_HOSTID") != nullptr;
  return exec.is_gpu() && has_own_gpu && Communicator::has_nccl() ? DeviceRoute::nccl
                                                                  : DeviceRoute::host;
}

class Together : public test::OnBothDevices {
 protected:
  void SetUp() override {
    OnBothDevices::SetUp();
    if (!IsSkipped()) all = Communicator::world().on(exec, route_for(exec));
  }

  GroundState solve(const Calculation& calculation, int n_pools, Batching batching) const {
    batching.ranks = {all, n_pools};
    return find_ground_state(exec, calculation, {.batching = batching});
  }

  /// A loose SCF, whose result still depends on the way there.
  void expect_the_steps_of_one_process(const test::Model& model, const Batching& batching) const {
    SCOPED_TRACE(model.name);
    Calculation calculation = test::distorted_crystal(model);
    calculation.scf.tolerance = 1e-3;
    const GroundState alone = find_ground_state(exec, calculation, {.batching = batching});
    ASSERT_TRUE(alone.converged);
    const Index most_pools = std::min<Index>(all.size(), calculation.discretization.n_blocks());
    for (int n_pools = 1; n_pools <= most_pools; ++n_pools) {
      SCOPED_TRACE(n_pools);
      expect_same(solve(calculation, n_pools, batching), alone);
    }
  }

  /// In double precision the ranks do the same arithmetic, in another order.
  static void expect_same(const GroundState& a, const GroundState& b) {
    ASSERT_EQ(a.history.size(), b.history.size());
    EXPECT_NEAR(a.history.back().applications, b.history.back().applications, 1e-9);
    EXPECT_NEAR(a.energy, b.energy, 1e-9);
    EXPECT_THAT(a.eigenvalues, Pointwise(DoubleNear(1e-8), b.eigenvalues));
    EXPECT_EQ(a.n_plane_waves, b.n_plane_waves);
    for (std::size_t atom = 0; atom < a.forces.size(); ++atom) {
      EXPECT_LT(norm(a.forces[atom] - b.forces[atom]), 1e-8);
    }
    const Mat3 difference = a.stress.value() - b.stress.value();
    for (int row = 0; row < 3; ++row) EXPECT_LT(norm(difference[row]), 1e-10);
  }

  Communicator all;
};

INSTANTIATE_TEST_SUITE_P(, Together, testing::Values(Memory::host, Memory::gpu), test::device_name);

TEST_P(Together, CollectivesMoveEveryElement) {
  const Index n = all.size();
  const auto numbered = [](double first, Index count) {
    std::vector<double> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
  };
  auto sums = to_device(exec, std::vector<float>{1, static_cast<float>(all.rank())});
  all.add_up(sums.view());
  EXPECT_THAT(to_host(sums), testing::ElementsAre(n, n * (n - 1) / 2));

  auto copy = to_device(exec, numbered(100 * all.rank(), 5));
  all.broadcast(copy.view());
  EXPECT_EQ(to_host(copy), numbered(0, 5));

  auto pieces = Array<double, 2>::zeros(exec, {3, n});
  exec.copy(pieces.view()[all.rank()].data(), numbered(3 * all.rank(), 3).data(), 24);
  all.all_gather(pieces.view());
  EXPECT_EQ(to_host(pieces), numbered(0, 3 * n));

  const auto outgoing = to_device<2>(exec, numbered(100 * all.rank(), 3 * n), {3, n});
  all.all_to_all(outgoing.view(), pieces.view());
  const std::vector<double> incoming = to_host(pieces);
  for (Index i = 0; i < 3 * n; ++i) EXPECT_EQ(incoming[i], i / 3 * 100 + 3 * all.rank() + i % 3);
}

TEST_P(Together, EveryLayoutTakesTheStepsOfOneProcess) {
  for (const test::Model& model : {test::norm_conserving_models()[0], test::augmented_models()[3],
                                   test::hubbard_models()[3], test::spinor_models()[1]}) {
    expect_the_steps_of_one_process(model, test::unlimited(Precision::full));
  }
}

TEST_P(Together, SmallBatchesAndManyBandsLeaveTheAnswerAlone) {
  test::Model model = test::hubbard_models()[1];
  model.system += ", ecutwfc=16, ecutrho=64, nbnd=101";  // More than one deal on the CPU.
  expect_the_steps_of_one_process(
      model, {.batch_size = 1, .atoms_per_chunk = 2, .precision = Precision::full});
}

TEST_P(Together, ARankMayHaveNoBandNoPlaneWaveAndNoPoint) {
  Calculation calculation =
      read_job(
          "&control tprnfor=.true., tstress=.true. /\n"
          "&system ibrav=6, celldm(1)=5, celldm(3)=0.84, nat=2, ntyp=1, ecutwfc=2, nosym=.true.,\n"
          "  nr1=6, nr2=6, nr3=4 /\n"
          "&electrons conv_thr=1e-12 /\nATOMIC_SPECIES\nH 1 gth-pbe\n"
          "ATOMIC_POSITIONS bohr\nH 0 0 0\nH 1.4 0.1 0.2\nK_POINTS gamma\n",
          "hydrogen")
          .calculation;
  const Batching batching = test::unlimited(Precision::full);
  const GroundState alone = find_ground_state(exec, calculation, {.batching = batching});
  ASSERT_LE(alone.n_plane_waves[0], 8) << "the first rank should have them all";
  expect_same(solve(calculation, 1, batching), alone);
}

TEST_P(Together, TheRootGetsWholeOrthonormalOrbitals) {
  Calculation calculation = test::distorted_crystal(test::norm_conserving_models()[1]);
  calculation.scf.tolerance = 1e-2;
  const GroundState state = solve(calculation, std::min(all.size(), 2), test::unlimited());
  for (int block = 0; block < 4; ++block) {
    const OrbitalCoefficients psi = state.orbitals.fetch(block / 2, block % 2, {3, 2});
    const Index n = std::ssize(psi.miller);
    EXPECT_EQ(n, all.is_root() ? state.n_plane_waves[block % 2] : 0);
    Complex<double> norms{0};
    Complex<double> overlap{0};
    for (Index g = 0; g < n; ++g) {
      norms += Complex<double>{abs2(psi.values[g]), abs2(psi.values[n + g])};
      overlap += conj(psi.values[g]) * psi.values[n + g];
    }
    EXPECT_LT(all.from_root(abs2(norms - Complex<double>{1, 1}) + abs2(overlap)), 1e-24);
  }
}

TEST_P(Together, EachRankStaysWithinThePlan) {
  Calculation calculation = test::distorted_crystal(test::norm_conserving_models()[1]);
  calculation.scf.tolerance = 1e-2;
  calculation.electrons.n_bands = 40;
  for (const PoolLayout layout : layouts_by_speed(all.size(), 4)) {
    const Executor fresh = exec.is_gpu() ? Executor::gpu() : Executor::cpu();
    MemoryPlan plan = plan_memory(calculation, exec.memory(), 1e12, layout);
    plan.batching.ranks = {all.on(fresh, route_for(exec)), layout.n_pools};
    EXPECT_TRUE(find_ground_state(fresh, calculation, plan).converged);
    EXPECT_LT(fresh.peak_bytes(), plan.total_bytes());
  }
}

/// Only CPU ranks share a grid. The shapes leave the last ranks fewer planes and sticks, or none.
TEST(GridShare, TransformsLikeTheWholeGrid) {
  const Executor exec = Executor::cpu();
  const Calculation calculation = test::distorted_crystal(test::norm_conserving_models()[0]);
  const Lattice& lattice = calculation.crystal.lattice;
  for (const Int3 shape : {Int3{12, 9, 10}, Int3{7, 5, 11}, Int3{6, 4, 1}, Int3{1, 1, 4}}) {
    std::vector<Int3> miller;
    std::vector<Vec3> cartesian;
    for (int i = 0; i < shape.x * shape.y * shape.z; ++i) {
      const Int3 m{i % shape.x, i / shape.x % shape.y - shape.y / 2,
                   i / shape.x / shape.y - shape.z / 2};
      if (2 * m.x >= shape.x || -2 * m.y >= shape.y || -2 * m.z >= shape.z) continue;
      miller.push_back(m);
      cartesian.push_back(transpose(lattice.reciprocal()) * to_real(m));
    }
    const Grid grid{exec, lattice.volume(), shape, {host_view(miller), host_view(cartesian)}};
    const GridShare whole{grid, {}};
    const GridShare share{grid, Communicator::world()};

    std::vector<double> noise(2 * grid.n_points());
    std::ranges::generate(noise,
                          [random = std::mt19937{1}]() mutable { return random() * 0x1p-32; });
    const auto f = whole.to_reciprocal(to_device<2>(exec, noise, {grid.n_points(), 2}).view());
    const auto expect_equal = [&](auto a, auto b) {
      EXPECT_THAT(to_host(exec, a), Pointwise(DoubleNear(1e-12), to_host(exec, b)));
    };
    expect_equal(share.gathered(share.to_real(f.view())).view(), whole.to_real(f.view()).view());
    expect_equal(share.to_reciprocal(share.to_real(f.view()).view()).view().as<double>(),
                 f.view().as<double>());
    expect_equal(share.gathered(share.divergence(share.gradient(f.view()).view())).view(),
                 whole.divergence(whole.gradient(f.view()).view()).view());
  }
}

class OnlyFailures : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) std::cerr << result;
  }
};

}  // namespace
}  // namespace swell

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  const swell::Communicator world = swell::Communicator::world();
  if (!world.is_root()) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new swell::OnlyFailures);
  }
  const int status = RUN_ALL_TESTS();
  world.processes().finish();
  return status;
}
