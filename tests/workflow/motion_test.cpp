// The optimiser and the integrator, on surfaces whose answers are known.
#include "io/input_support.hpp"
#include "workflow/constraints.hpp"
#include "workflow/integrator.hpp"
#include "workflow/optimizer.hpp"
#include "workflow/surfaces.hpp"

namespace swell::test {
namespace {

using Evaluate = std::function<IonicStep(const Crystal&)>;
constexpr Int3 all_free{1, 1, 1};
constexpr double silicon_radius = 2.1;

template <class Mover>
IonicState drive(const Mover& mover, const MotionOptions& options, const Evaluate& surface,
                 const Crystal& start) {
  IonicState state{.next = start};
  while (!state.finished && std::ssize(state.steps) < options.max_steps) {
    IonicStep& step = state.steps.emplace_back(surface(state.next));
    step.forces = masked(step.forces, options.movable);
    mover.advance(state);
  }
  return state;
}

MotionOptions relaxation(const Crystal& crystal, std::optional<double> kilobars = {}) {
  MotionOptions options{.max_steps = 100,
                        .movable = std::vector(crystal.atoms.size(), all_free),
                        .relaxation = RelaxOptions{1e-8, 1e-6, 100}};
  if (kilobars) options.relaxation->cell = {*kilobars * units::kilobar, 1e-3 * units::kilobar};
  return options;
}

IonicState relax(const Evaluate& surface, const Crystal& start, const MotionOptions& options,
                 double radius = silicon_radius) {
  const Symmetry group = lasting_symmetry(find_symmetry(start), start.lattice, options);
  IonicState state = drive(Optimizer{options, group, {radius}, 1e-9}, options, surface, start);
  EXPECT_TRUE(state.finished);
  return state;
}

double distance(const Mat3& a, const Mat3& b) { return std::sqrt(contract(a - b, a - b)); }

TEST(Optimizer, FindsTheDiamondStructureInFewSteps) {
  for (unsigned seed = 0; seed < 5; ++seed) {
    const Crystal start = rattled(diamond(), 0.3, 0.05, seed);
    const IonicState state = relax(silicon, start, relaxation(start, 0));
    EXPECT_NEAR(state.steps.back().energy / silicon_epsilon, -16, 1e-6);
    EXPECT_NEAR(std::cbrt(state.next.lattice.volume()), silicon_constant, 1e-5);
    EXPECT_LE(state.steps.size(), 12U) << "for 27 degrees of freedom";
  }
}

TEST(Optimizer, NeedsNoMoreStepsInALongerCell) {
  const auto count = [](int length) {
    const Crystal start = rattled(diamond({1, 1, length}), 0.3, 0, 1);
    return relax(silicon, start, relaxation(start)).steps.size();
  };
  EXPECT_LE(count(8), count(1) + 2);
}

TEST(Optimizer, BalancesThePressureOnAMetalWithAVacancy) {
  Crystal start = rattled(fcc_cubes(6.8, {2, 2, 1}, {{}}), 0.2, 0.02, 3);
  start.atoms.pop_back();
  const IonicState state = relax(copper, start, relaxation(start, 300), 2.5);
  EXPECT_LT(distance(*copper(state.next).stress / units::kilobar, 300 * identity3()), 3e-3);
  EXPECT_LE(state.steps.size(), 20U);
}

TEST(Optimizer, TakesBackStepsThatGoUphill) {
  // With radii that are far too small the model sees no bonds, and overshoots.
  const Crystal start = rattled(diamond(), 0.1, 0, 2);
  const IonicState state = relax(silicon, start, relaxation(start), 0.3);
  EXPECT_FALSE(state.steps[1].accepted);
  double lowest = state.steps[0].energy;
  for (const IonicStep& step : state.steps) {
    if (!step.accepted) continue;
    EXPECT_LT(step.energy, lowest + 1e-6) << "only a move of 0.002 bohr may go up";
    lowest = step.energy;
  }
  EXPECT_NEAR(lowest / silicon_epsilon, -16, 1e-6);
}

TEST(Optimizer, GetsDownFromFarAway) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Crystal start = rattled(diamond(), 1.5, 0.1, seed);
    const IonicState state = relax(silicon, start, relaxation(start, 0));
    EXPECT_LT(state.steps.back().energy, state.steps.front().energy);
  }
}

TEST(Optimizer, FollowsTheForcesAcrossAJumpInTheEnergy) {
  const Crystal start = rattled(diamond(), 0.2, 0, 4);
  const auto jumping = [](const Crystal& crystal) {
    IonicStep step = silicon(crystal);
    if (step.energy < -16 * silicon_epsilon + 1e-4) step.energy += 1e-3;
    return step;
  };
  const IonicState state = relax(jumping, start, relaxation(start));
  EXPECT_NEAR(silicon(state.next).energy / silicon_epsilon, -16, 1e-6);
}

TEST(Optimizer, LeavesFixedCoordinatesAlone) {
  const Crystal start = rattled(diamond(), 0.3, 0.05, 5);
  MotionOptions options = relaxation(start);
  options.movable[0] = {0, 0, 0};
  options.movable[3] = {1, 0, 1};
  const std::vector<Vec3> before = cartesian_positions(start);
  const Crystal end = relax(silicon, start, options).next;
  const std::vector<Vec3> after = cartesian_positions(end);
  EXPECT_EQ(after[0], before[0]);
  EXPECT_NEAR(after[3].y, before[3].y, 1e-12);
  EXPECT_GT(std::abs(silicon(end).forces[3].y), 1e-4) << "the constraint must have mattered";
}

Job cell_job(std::string_view freedom, std::string_view lattice = "ibrav = 2") {
  return read_silicon({{"'scf'", "'vc-relax'"},
                       {"ibrav = 2", lattice},
                       {"0.25 0.27 0.24", "0.25 0.25 0.25"},
                       {"ATOMIC_SPECIES", "&cell cell_dofree = '@' /\nATOMIC_SPECIES"},
                       {"@", freedom}});
}

/// The cell after a relaxation at 100 kbar.
Mat3 relaxed_cell(const Crystal& start, std::string_view freedom) {
  MotionOptions options = relaxation(start, 100);
  options.relaxation->cell->freedom =
      cell_job(freedom, "ibrav = 1").motion->relaxation->cell->freedom;
  return relax(silicon, start, options).next.lattice.vectors;
}

TEST(CellFreedom, MovesTheNamedComponentsAndNoOthers) {
  const Crystal start = rattled(diamond(), 0.1, 0.03, 6);
  for (const auto& [freedom, mask] :
       std::initializer_list<std::pair<const char*, std::string>>{{"all", "111111111"},
                                                                  {"x", "100000000"},
                                                                  {"y", "000010000"},
                                                                  {"z", "000000001"},
                                                                  {"xy", "100010000"},
                                                                  {"xz", "100000001"},
                                                                  {"yz", "000010001"},
                                                                  {"xyz", "100010001"},
                                                                  {"a", "011111111"},
                                                                  {"b", "111101111"},
                                                                  {"c", "111111110"},
                                                                  {"fixa", "000111111"},
                                                                  {"fixb", "111000111"},
                                                                  {"fixc", "111111000"},

                                                                  {"epitaxial_ab", "000000111"},
                                                                  {"epitaxial_ac", "000111000"},
                                                                  {"epitaxial_bc", "111000000"}}) {
    const Mat3 change = relaxed_cell(start, freedom) - start.lattice.vectors;
    std::string moved;
    for (int i = 0; i < 9; ++i) moved += std::abs(change[i / 3][i % 3]) > 1e-10 ? '1' : '0';
    EXPECT_EQ(moved, mask) << freedom;
  }
}

TEST(CellFreedom, ConservesVolumeOrShape) {
  const Crystal start = rattled(diamond(), 0.1, 0.05, 7);
  const Mat3 a = start.lattice.vectors;
  const Mat3 cube = relaxed_cell(start, "shape");
  EXPECT_LT(
      distance(cube * transpose(cube), std::pow(start.lattice.volume(), 2.0 / 3) * identity3()),
      1e-3);
  EXPECT_NEAR(determinant(cube), determinant(a), 1e-9);
  // Both take their form from the cubic cell of the input.
  for (const char* freedom : {"volume", "ibrav"}) {
    const Mat3 change = relaxed_cell(start, freedom) - a;
    EXPECT_LT(change.x.x, -0.1) << freedom;
    EXPECT_LT(distance(change, change.x.x * identity3()), 1e-10) << freedom;
  }
}

TEST(CellFreedom, KeepsASheetInItsPlane) {
  Crystal start = rattled(diamond(), 0.1, 0, 9);
  const Mat3 a = start.lattice.vectors = {{10.5, 0.3, 0}, {0.2, 10, 0}, {0, 0, 10.2}};
  const Mat3 sheet = relaxed_cell(start, "2Dxy");
  EXPECT_LT(norm(sheet.z - a.z) + std::abs(sheet.x.z) + std::abs(sheet.y.z), 1e-12);
  EXPECT_LT(cross(sheet.x, sheet.y).z, 0.95 * cross(a.x, a.y).z);
  const Mat3 same_area = relaxed_cell(start, "2dshape");
  EXPECT_LT(norm(cross(same_area.x, same_area.y) - cross(a.x, a.y)), 1e-10);
  EXPECT_NEAR(norm(same_area.x), norm(same_area.y), 1e-4);
  EXPECT_NEAR(dot(same_area.x, same_area.y), 0, 1e-3);
}

TEST(CellFreedom, CountsTheParametersOfEachBravaisLattice) {
  for (const auto& [ibrav, count] : std::initializer_list<std::pair<int, std::size_t>>{
           {1, 1},  {2, 1},  {3, 1},   {-3, 1}, {4, 2},   {5, 2},  {-5, 2},
           {6, 2},  {7, 2},  {8, 3},   {9, 3},  {-9, 3},  {91, 3}, {10, 3},
           {11, 3}, {12, 4}, {-12, 4}, {13, 4}, {-13, 4}, {14, 6}}) {
    const Job job = cell_job(
        "ibrav", "celldm(2:6) = 1.1, 1.2, 0.1, 0.2, 0.3, ibrav = " + std::to_string(ibrav));
    const CellFreedom& freedom = job.motion->relaxation->cell->freedom;
    EXPECT_EQ(allowed_strains(job.calculation.crystal.lattice, freedom).size(), count) << ibrav;
  }
}

TEST(LastingSymmetry, DropsWhatTheMotionWouldBreak) {
  const auto order = [](const Job& job) { return job.calculation.symmetry.size(); };
  EXPECT_EQ(order(cell_job("all")), 48U);
  EXPECT_EQ(order(cell_job("volume")), 48U);
  // Two atoms on the body diagonal of a cube, which a strain along z takes out of the 3-fold axis.
  EXPECT_EQ(order(cell_job("xyz", "ibrav = 1")), 12U);
  EXPECT_EQ(order(cell_job("z", "ibrav = 1")), 4U);
  const Edit ideal{"0.25 0.27 0.24", "0.25 0.25 0.25"};
  const Edit md{"'scf'", "'md'"};
  EXPECT_EQ(order(read_silicon({ideal, md})), 48U);
  EXPECT_EQ(order(read_silicon({ideal, md, {"0.00 0.00 0.00", "0 0 0  0 0 0"}})), 24U);
  EXPECT_EQ(order(read_silicon(
                {ideal, md, {"&electrons", "&ions ion_temperature = 'svr' /\n&electrons"}})),
            1U);
}

TEST(ScfTolerance, TightensAsTheForcesFallButOnlyByUpscale) {
  const RelaxOptions options{1e-4, 5e-4, 100};
  const auto at = [&](double force, double loosest) {
    return scf_tolerance({.steps{{.forces{{force, 0, 0}}}}}, options, loosest);
  };
  EXPECT_EQ(at(0.1, 5e-7), 5e-7);
  EXPECT_LT(at(0.01, 5e-7), 5e-7);
  EXPECT_EQ(at(1e-6, 5e-7), 5e-9);
  EXPECT_EQ(at(1e-6, 5e-12), 5e-12) << "that is tight enough already";
}

const std::vector<Species> silicon_species{{.mass = 28.085}};

MotionOptions dynamics(const Crystal& crystal, int n_steps, double femtoseconds,
                       Thermostat thermostat) {
  return {.max_steps = n_steps,
          .movable = std::vector(crystal.atoms.size(), all_free),
          .dynamics = DynamicsOptions{.time_step = femtoseconds * units::femtosecond,
                                      .thermostat = thermostat,
                                      .temperature = 300 * units::kelvin,
                                      .coupling_steps = 10}};
}

IonicStep free_flight(const Crystal& crystal) {
  return {.crystal = crystal, .forces = std::vector<Vec3>(crystal.atoms.size())};
}

TEST(Integrator, ConservesTheEnergyToSecondOrderAndTheCentreOfMassExactly) {
  const Crystal start = diamond();
  const auto largest_error = [&](int n_steps) {
    const MotionOptions options = dynamics(start, n_steps, 200.0 / n_steps, Thermostat::start_only);
    const Integrator integrator{options, start.atoms, silicon_species};
    const IonicState state = drive(integrator, options, silicon, start);
    EXPECT_NEAR(integrator.temperature(state.steps[0].velocities) / units::kelvin, 300, 1e-9);
    Vec3 shift{};
    for (int a = 0; a < 8; ++a) shift += state.next.atoms[a].position - start.atoms[a].position;
    EXPECT_LT(norm(shift), 1e-12);
    const auto total = [&](const IonicStep& step) {
      return step.energy + integrator.kinetic_energy(step.velocities);
    };
    double error = 0;
    for (const IonicStep& step : state.steps)
      error = std::max(error, std::abs(total(step) - total(state.steps[0])));
    return error;
  };
  EXPECT_NEAR(largest_error(100) / largest_error(200), 4, 0.2);
}

TEST(Integrator, RetracesItsPathWithReversedVelocities) {
  const Crystal start = rattled(diamond(), 0.2, 0.02, 8);
  MotionOptions options = dynamics(start, 50, 2, Thermostat::none);
  options.movable[1] = {0, 1, 0};
  const auto last_step = [&](const Crystal& from) {
    return drive(Integrator{options, from.atoms, silicon_species}, options, silicon, from)
        .steps.back();
  };
  const IonicStep turn = last_step(start);
  EXPECT_EQ(turn.velocities[1].x, 0);
  for (const Vec3 v : turn.velocities) options.dynamics->velocities.push_back(-v);
  const Crystal end = last_step(turn.crystal).crystal;
  for (int a = 0; a < 8; ++a)
    EXPECT_LT(norm(end.atoms[a].position - start.atoms[a].position), 1e-12);
}

TEST(Integrator, BerendsenClosesTheGapByOneOverNraiseInEachStep) {
  const Crystal start = diamond();
  MotionOptions options = dynamics(start, 20, 1, Thermostat::berendsen);
  for (int a = 0; a < 8; ++a)
    options.dynamics->velocities.push_back({a % 2 == 0 ? 1e-3 : -1e-3, 0, 0});
  const Integrator integrator{options, start.atoms, silicon_species};
  const auto gap = [&](const std::vector<Vec3>& v) {
    return integrator.temperature(v) - 300 * units::kelvin;
  };
  const IonicState state = drive(integrator, options, free_flight, start);
  EXPECT_NEAR(gap(state.steps.back().velocities) / gap(options.dynamics->velocities),
              std::pow(0.9, 20), 1e-12);
}

TEST(Integrator, StochasticRescalingGivesTheCanonicalMeanAndVariance) {
  const Crystal start = diamond();
  MotionOptions options = dynamics(start, 10000, 1, Thermostat::stochastic_rescaling);
  options.dynamics->coupling_steps = 2;
  const Integrator integrator{options, start.atoms, silicon_species};
  double mean = 0;
  double variance = 0;
  for (const IonicStep& step : drive(integrator, options, free_flight, start).steps) {
    const double ratio = integrator.temperature(step.velocities) / (300 * units::kelvin);
    mean += ratio / options.max_steps;
    variance += square(ratio - 1) / options.max_steps;
  }
  // About 2500 independent samples; the tolerances are four standard errors.
  EXPECT_NEAR(mean, 1, 0.025);
  EXPECT_NEAR(variance * 21 / 2, 1, 0.1);
}

}  // namespace
}  // namespace swell::test
