// Lattices, symmetry, k-points and the FFT grid. Counts and grids are those that pw.x 7.5 prints.
#include <gmock/gmock.h>

#include <random>

#include "basis/grid_size.hpp"
#include "core/error.hpp"
#include "crystal/bravais.hpp"
#include "crystal/kpoints.hpp"
#include "crystal/symmetry.hpp"

namespace swell {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::array<double, 6> general_cell{9, 1.2, 1.4, 0.2, -0.15, 0.3};

Crystal silicon(Vec3 origin = {}) {
  return {bravais_lattice(2, {10.26}), {{0, origin}, {0, origin + Vec3{0.25, 0.25, 0.25}}}};
}

Crystal distorted_silicon() {
  Crystal crystal = silicon();
  crystal.atoms[1].position = {0.25, 0.27, 0.24};
  return crystal;
}

Crystal wurtzite() {
  return {bravais_lattice(4, {6, 0, 1.6}),
          {{0, {1.0 / 3, 2.0 / 3, 0}},
           {0, {2.0 / 3, 1.0 / 3, 0.5}},
           {1, {1.0 / 3, 2.0 / 3, 0.38}},
           {1, {2.0 / 3, 1.0 / 3, 0.88}}}};
}

/// A threefold screw axis along c.
Crystal selenium() {
  return {bravais_lattice(4, {8.2, 0, 1.14}),
          {{0, {0.22, 0, 1.0 / 3}}, {0, {0, 0.22, 2.0 / 3}}, {0, {-0.22, -0.22, 0}}}};
}

Crystal supercell(const Crystal& cell, int n) {
  Crystal result{{n * cell.lattice.vectors}};
  for (int i = 0; i < n * n * n; ++i) {
    const Vec3 offset = to_real(Int3{i % n, i / n % n, i / n / n});
    for (const Atom& atom : cell.atoms)
      result.atoms.push_back({atom.species, (atom.position + offset) / n});
  }
  return result;
}

Lattice turned_about_z(const Lattice& lattice, double degrees) {
  const double c = std::cos(degrees * pi / 180);
  const double s = std::sin(degrees * pi / 180);
  return {lattice.vectors * Mat3{{c, s, 0}, {-s, c, 0}, {0, 0, 1}}};
}

Vec3 random_vector(std::mt19937& random) {
  std::uniform_real_distribution<double> uniform{-1, 1};
  return {uniform(random), uniform(random), uniform(random)};
}

double cosine(Vec3 a, Vec3 b) { return dot(a, b) / (norm(a) * norm(b)); }

TEST(Bravais, EachLatticeHasItsVolumeAndHolohedry) {
  struct Case {
    int ibrav;
    double volume;  // in a³
    std::size_t rotations;
  };
  const double bc = 1.2 * 1.4;
  const double rhombohedron = 0.8 * std::sqrt(1.4);
  const double leaning_b = bc * std::sqrt(1 - square(0.2));
  const double leaning_c = bc * std::sqrt(1 - square(0.15));
  const double triclinic = bc * std::sqrt(1 - 2 * 0.2 * 0.15 * 0.3 - 0.04 - 0.0225 - 0.09);
  const std::vector<Case> cases{{1, 1, 48},
                                {2, 0.25, 48},
                                {3, 0.5, 48},
                                {-3, 0.5, 48},
                                {4, 0.7 * std::sqrt(3), 24},
                                {5, rhombohedron, 12},
                                {-5, rhombohedron, 12},
                                {6, 1.4, 16},
                                {7, 0.7, 16},
                                {8, bc, 8},
                                {9, bc / 2, 8},
                                {-9, bc / 2, 8},
                                {91, bc / 2, 8},
                                {10, bc / 4, 8},
                                {11, bc / 2, 8},
                                {12, leaning_b, 4},
                                {-12, leaning_c, 4},
                                {13, leaning_b / 2, 4},
                                {-13, leaning_c / 2, 4},
                                {14, triclinic, 2}};
  for (const Case& expected : cases) {
    const Lattice lattice = bravais_lattice(expected.ibrav, general_cell);
    EXPECT_NEAR(determinant(lattice.vectors / 9), expected.volume, 1e-14) << expected.ibrav;
    EXPECT_EQ(lattice_group(lattice).size(), expected.rotations) << expected.ibrav;
  }
}

TEST(Bravais, TriclinicCellHasTheGivenAngles) {
  const Mat3 a = bravais_lattice(14, general_cell).vectors;
  EXPECT_NEAR(cosine(a.y, a.z), 0.2, 1e-15);
  EXPECT_NEAR(cosine(a.x, a.z), -0.15, 1e-15);
  EXPECT_NEAR(cosine(a.x, a.y), 0.3, 1e-15);
}

TEST(Bravais, ImpossibleCellsAreRefusedByName) {
  const auto refused = [](const char* text) { return ThrowsMessage<InputError>(HasSubstr(text)); };
  EXPECT_THAT([] { bravais_lattice(15, general_cell); }, refused("ibrav = 15"));
  EXPECT_THAT([] { bravais_lattice(1, {0}); }, refused("celldm(1)"));
  EXPECT_THAT([] { bravais_lattice(4, {5}); }, refused("celldm(3)"));
  EXPECT_THAT([] { bravais_lattice(5, {5, 0, 0, -0.5}); }, refused("celldm(4)"));
  EXPECT_THAT([] { bravais_lattice(-12, {5, 1, 1, 0, 95}); }, refused("celldm(5)"));
  EXPECT_THAT([] { bravais_lattice(14, {5, 1, 1, 0.9, 0.9, -0.9}); }, refused("no cell"));
}

TEST(Overlap, IsFoundAcrossCellBoundaries) {
  Crystal crystal = supercell(silicon(), 3);
  EXPECT_FALSE(find_overlapping_atoms(crystal));
  std::mt19937 random{1};
  for (int trial = 0; trial < 1000; ++trial) {
    const Vec3 point = trial == 0 ? Vec3{} : random_vector(random);
    crystal.atoms = {
        {0, {0.1, 0.2, 0.3}}, {0, point}, {1, point + Vec3{1 - 9e-6, -2 + 9e-6, 9e-6}}};
    ASSERT_EQ(find_overlapping_atoms(crystal), std::pair(1, 2));
    crystal.atoms[2].position.z += 2e-6;
    ASSERT_FALSE(find_overlapping_atoms(crystal));
  }
}

TEST(Symmetry, OperationsAreIsometriesThatMapAtomsOntoTheirImages) {
  const std::vector<std::pair<Crystal, std::size_t>> cases{
      {silicon(), 48}, {distorted_silicon(), 2}, {wurtzite(), 12}, {selenium(), 6}};
  for (const auto& [crystal, order] : cases) {
    const Symmetry group = find_symmetry(crystal);
    ASSERT_EQ(group.size(), order);
    EXPECT_EQ(to_real(group[0].rotation), identity3());
    const Vec3 probe{0.3, 0.5, 0.11};
    for (const SymmetryOperation& g : group) {
      const Mat3 R = to_real(g.rotation);
      EXPECT_NEAR(norm(crystal.lattice.cartesian(R * probe)),
                  norm(crystal.lattice.cartesian(probe)), 1e-13);
      for (std::size_t atom = 0; atom < crystal.atoms.size(); ++atom) {
        const Vec3 moved = R * crystal.atoms[atom].position + g.translation;
        EXPECT_TRUE(is_lattice_vector(moved - crystal.atoms[g.atom_image[atom]].position, 1e-14));
      }
    }
  }
}

TEST(Symmetry, FollowsPwxRulesForTranslations) {
  EXPECT_EQ(find_symmetry(silicon(), {.fractional_translations = false}).size(), 24);
  EXPECT_EQ(find_symmetry(supercell(silicon(), 8)).size(), 24);
  // The origin matters: only the operations that leave the line (x, x, x) in place survive.
  EXPECT_EQ(find_symmetry(silicon({0.01, 0.01, 0.01})).size(), 6);
  Crystal zincblende = silicon();
  zincblende.atoms[1].species = 1;
  EXPECT_EQ(find_symmetry(zincblende).size(), 24);
  EXPECT_EQ(find_symmetry(silicon(), {.enabled = false}).size(), 1);
  EXPECT_EQ(find_symmetry(silicon(), {.unfold_kpoints = true}).size(), 1);
}

TEST(Symmetry, TriesFixedAxesOnly) {
  const Lattice cube = bravais_lattice(1, {5});
  EXPECT_EQ(lattice_group(turned_about_z(cube, 45)).size(), 16);
  EXPECT_EQ(lattice_group(turned_about_z(cube, 20)).size(), 8);
  // Twofold axes at ±45° are candidates, but their products with the sixfold axis are not.
  EXPECT_EQ(lattice_group(turned_about_z(wurtzite().lattice, 15)).size(), 1);
}

TEST(Symmetry, NoiseNearTheToleranceStillGivesAGroup) {
  std::mt19937 random{2};
  for (int trial = 0; trial < 50; ++trial) {
    Crystal crystal = wurtzite();
    for (Atom& atom : crystal.atoms) atom.position += 5e-6 * random_vector(random);
    const Symmetry group = find_symmetry(crystal);
    std::vector<IntMat3> rotations;
    for (const SymmetryOperation& g : group) rotations.push_back(g.rotation);
    for (const IntMat3& a : rotations) {
      for (const IntMat3& b : rotations)
        ASSERT_NE(std::find(rotations.begin(), rotations.end(), a * b), rotations.end());
    }
  }
}

TEST(Symmetry, AveragesProjectOntoWhatTheGroupAllows) {
  std::mt19937 random{3};
  const Crystal crystal = selenium();
  const Symmetry group = find_symmetry(crystal);
  // The one free coordinate moves each atom along its twofold axis.
  const Mat3 a = crystal.lattice.vectors;
  const std::vector<Vec3> mode{a.x, a.y, -a.x - a.y};
  const std::vector<Vec3> forces{random_vector(random), random_vector(random),
                                 random_vector(random)};
  double amplitude = 0;
  for (int atom = 0; atom < 3; ++atom)
    amplitude += dot(forces[atom], mode[atom]) / (3 * dot(a.x, a.x));
  const std::vector<Vec3> average = symmetrize(group, crystal.lattice, forces);
  for (int atom = 0; atom < 3; ++atom)
    EXPECT_LT(norm(average[atom] - amplitude * mode[atom]), 1e-14);

  const Mat3 stress = symmetrize(group, crystal.lattice, Mat3{{1, 4, 5}, {4, 2, 6}, {5, 6, 3}});
  const Mat3 uniaxial{{1.5, 0, 0}, {0, 1.5, 0}, {0, 0, 3}};
  for (int row = 0; row < 3; ++row) EXPECT_LT(norm(stress[row] - uniaxial[row]), 1e-14);
}

std::vector<KPoint> sample(const Crystal& crystal, KMesh mesh, SymmetryOptions options = {}) {
  return irreducible_kpoints(mesh, crystal.lattice, find_symmetry(crystal, options), options);
}

TEST(KPoints, SiliconHasTheTwoPointsOfChadiAndCohen) {
  const std::vector<KPoint> points = sample(silicon(), {{2, 2, 2}, {1, 1, 1}});
  ASSERT_EQ(points.size(), 2);
  EXPECT_EQ(points[0].position, (Vec3{0.25, 0.25, 0.25}));
  EXPECT_EQ(points[1].position, (Vec3{0.25, 0.25, -0.25}));
  EXPECT_DOUBLE_EQ(points[0].weight, 0.25);
  EXPECT_DOUBLE_EQ(points[1].weight, 0.75);
}

TEST(KPoints, EachStandsForItsStar) {
  const Crystal crystal = distorted_silicon();
  const KMesh shifted{{2, 2, 2}, {1, 1, 1}};
  EXPECT_EQ(sample(crystal, shifted).size(), 10);
  EXPECT_EQ(sample(crystal, {{2, 2, 1}}).size(), 6);
  EXPECT_EQ(sample(crystal, shifted, {.enabled = false}).size(), 4);
  EXPECT_EQ(sample(crystal, shifted, {.enabled = false, .time_reversal = false}).size(), 8);
  EXPECT_EQ(sample(crystal, shifted, {.unfold_kpoints = true}).size(), 16);
  EXPECT_EQ(sample(crystal, shifted, {.unfold_kpoints = true, .time_reversal = false}).size(), 32);
  const std::vector<KPoint> general{{{0.1, 0.23, 0.37}, 5}};
  EXPECT_EQ(irreducible_kpoints(general, crystal.lattice, find_symmetry(crystal)).size(), 12);
}

/// The mean over the points of Σ_g exp(ik·gR), a function with the symmetry of the rotations g.
Vec3 mean_of_star_function(const std::vector<KPoint>& points, const std::vector<IntMat3>& rotations,
                           Int3 R) {
  Vec3 sum{};
  for (const KPoint& k : points) {
    for (const IntMat3& g : rotations) {
      const double phase = 2 * pi * dot(k.position, to_real(g * R));
      sum += k.weight * Vec3{std::cos(phase), std::sin(phase), 0};
    }
  }
  return sum / static_cast<double>(rotations.size());
}

TEST(KPoints, ReducedSetIntegratesLikeTheStarsOfTheWholeMesh) {
  std::mt19937 random{4};
  const auto pick = [&](int low, int high) {
    return std::uniform_int_distribution{low, high}(random);
  };
  for (const Crystal& crystal : {silicon(), distorted_silicon(), wurtzite(), selenium()}) {
    std::vector<IntMat3> rotations;
    for (const SymmetryOperation& g : find_symmetry(crystal)) rotations.push_back(g.rotation);
    for (int trial = 0; trial < 40; ++trial) {
      const KMesh mesh{{pick(1, 4), pick(1, 4), pick(1, 4)}, {pick(0, 1), pick(0, 1), pick(0, 1)}};
      const Int3 R{pick(-4, 4), pick(-4, 4), pick(-4, 4)};
      const auto whole = sample(crystal, mesh, {.enabled = false, .time_reversal = false});
      ASSERT_EQ(whole.size(), mesh.size.x * mesh.size.y * mesh.size.z);
      const Vec3 expected = mean_of_star_function(whole, lattice_group(crystal.lattice), R);
      const auto without_reversal = sample(crystal, mesh, {.time_reversal = false});
      EXPECT_LT(norm(mean_of_star_function(without_reversal, rotations, R) - expected), 1e-13);
      // Time reversal holds for the even part alone.
      EXPECT_NEAR(mean_of_star_function(sample(crystal, mesh), rotations, R).x, expected.x, 1e-13);
    }
  }
}

TEST(KPoints, PathsJumpAndPlanesIncludeTheirEdges) {
  const auto path =
      kpoints_along_path({{{0, 0, 0}, 2}, {{1, 0, 0}, 0}, {{0, 1, 0}, 1}, {{0, 0, 1}, 9}});
  ASSERT_EQ(path.size(), 5);
  EXPECT_EQ(path[1].position, (Vec3{0.5, 0, 0}));
  EXPECT_EQ(path[3].position, (Vec3{0, 1, 0}));
  EXPECT_DOUBLE_EQ(path[4].weight, 0.2);

  const auto plane = kpoints_in_plane({0, 0, 1}, {1, 0, 1}, 2, {0, 1, 1}, 3);
  ASSERT_EQ(plane.size(), 6);
  EXPECT_EQ(plane[1].position, (Vec3{0, 0.5, 1}));
  EXPECT_EQ(plane[5].position, (Vec3{1, 1, 1}));
}

TEST(KPoints, ImpossibleRequestsAreRefused) {
  const Crystal crystal = silicon();
  EXPECT_THROW(sample(crystal, {{0, 2, 2}}), InputError);
  EXPECT_THROW(sample(crystal, {{2, 2, 2}, {2, 0, 0}}), InputError);
  EXPECT_THROW(sample(crystal, {{4096, 4096, 4096}}), InputError);
  EXPECT_THROW(irreducible_kpoints(std::vector<KPoint>(2), crystal.lattice, find_symmetry(crystal)),
               InputError);
  EXPECT_THROW(kpoints_along_path({}), InputError);
  EXPECT_THROW(kpoints_along_path({{{}, -1}, {}}), InputError);
  EXPECT_THROW(kpoints_along_path({{{}, 2'000'000'000}, {}}), InputError);
  EXPECT_THROW(kpoints_in_plane({}, {1, 0, 0}, 1, {0, 1, 0}, 5), InputError);
}

Int3 largest_indices_by_enumeration(const Lattice& lattice, double cutoff) {
  constexpr int n = 16;
  const Mat3 b = transpose(lattice.reciprocal());
  Int3 largest{};
  for (int i = 0; i < 8 * n * n * n; ++i) {
    const Int3 m{i % (2 * n) - n, i / (2 * n) % (2 * n) - n, i / (4 * n * n) - n};
    if (0.5 * square(norm(b * to_real(m))) > cutoff) continue;
    for (int axis = 0; axis < 3; ++axis) largest[axis] = std::max(largest[axis], m[axis]);
  }
  return largest;
}

TEST(GridSize, LargestIndicesAreThoseInsideTheSphere) {
  std::mt19937 random{5};
  for (int trial = 1; trial <= 100; ++trial) {
    const Mat3 skew{random_vector(random), random_vector(random), random_vector(random)};
    const Lattice lattice{5 * identity3() + 3 * skew};
    const double cutoff = 0.3 * trial;
    ASSERT_EQ(largest_miller_indices(lattice, cutoff),
              largest_indices_by_enumeration(lattice, cutoff));
  }
}

TEST(GridSize, HoldsTheFractionalTranslations) {
  const Crystal crystal = silicon();
  const auto grid = [&](SymmetryOptions options) {
    return fft_grid(crystal.lattice, 24, grid_divisors(crystal, options));
  };
  EXPECT_EQ(grid({}), (Int3{16, 16, 16}));
  EXPECT_EQ(grid({.unfold_kpoints = true}), (Int3{16, 16, 16}));
  EXPECT_EQ(grid({.enabled = false}), (Int3{15, 15, 15}));
  EXPECT_EQ(grid({.commensurate_grid = false}), (Int3{15, 15, 15}));
  EXPECT_EQ(grid_divisors(wurtzite()), (Int3{1, 1, 2}));
  EXPECT_EQ(grid_divisors(selenium()), (Int3{1, 1, 3}));
  // |m| ≤ 10 needs 21 points, but 21, 22 and 23 have prime factors above 5.
  EXPECT_EQ(fft_grid(bravais_lattice(1, {2 * pi}), 51), (Int3{24, 24, 24}));
  EXPECT_THROW(fft_grid(crystal.lattice, 1e30), InputError);
}

}  // namespace
}  // namespace swell
