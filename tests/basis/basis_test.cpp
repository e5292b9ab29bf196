#include <algorithm>
#include <set>

#include "basis/harmonics.hpp"
#include "basis/symmetrizer.hpp"
#include "hamiltonian/site_symmetrizer.hpp"
#include "linalg/vector_ops.hpp"
#include "scf/initial_guess.hpp"
#include "support/models.hpp"

namespace swell {
namespace {

TEST(Harmonics, AreOrthonormal) {
  const Harmonics harmonics{Harmonics::highest_l};
  const Index n = harmonics.size();
  std::vector<double> overlaps(n * n);
  for (const SpherePoint& point : sphere_quadrature(2 * Harmonics::highest_l)) {
    const std::vector<double> y = harmonics(point.direction);
    for (Index e = 0; e < n * n; ++e) overlaps[e] += point.weight * y[e % n] * y[e / n];
  }
  for (Index e = 0; e < n * n; ++e) EXPECT_NEAR(overlaps[e], e % n == e / n ? 1 : 0, 1e-13) << e;
}

TEST(Harmonics, ObeyTheAdditionTheorem) {
  const Harmonics harmonics{Harmonics::highest_l};
  const Vec3 a{0.36, 0.48, 0.8};
  const Vec3 b{-0.6, 0.8, 0};
  for (int l = 0; l <= Harmonics::highest_l; ++l) {
    double sum = 0;
    for (int lm = l * l; lm < square(l + 1); ++lm) sum += harmonics(a)[lm] * harmonics(b)[lm];
    EXPECT_NEAR(sum, (2 * l + 1) / (4 * pi) * std::legendre(l, dot(a, b)), 1e-14) << l;
  }
}

TEST(Harmonics, GauntCoefficientsExpandProducts) {
  const GauntCoefficients gaunt{3};
  const std::vector<double> y = Harmonics{6}({0.36, 0.48, 0.8});
  for (int pair = 0; pair < 16 * 16; ++pair) {
    double sum = 0;
    for (int c = 0; c < 49; ++c) sum += gaunt(pair % 16, pair / 16, c) * y[c];
    EXPECT_NEAR(sum, y[pair % 16] * y[pair / 16], 1e-13) << pair;
  }
}

using Spheres = test::OnLinkedDevice;

TEST_F(Spheres, HoldExactlyTheVectorsWithinTheirCutoffs) {
  const Lattice lattice{{{6.1, 0.3, -0.2}, {4.5, 5.6, 0.4}, {-3.3, 2.2, 9.6}}};
  const std::vector<double> cutoffs{0.1, 7, 7, 20};
  const Vec3 k{0.5, -0.31, 0.2};
  const auto energy = [&](Vec3 q) { return square(norm(lattice.wave_vector(q))) / 2; };
  std::vector<Index> sizes(cutoffs.size());
  std::vector<Int3> waves;
  for (int i = 0; i < 41 * 41 * 41; ++i) {
    const Int3 m{i % 41 - 20, i / 41 % 41 - 20, i / 41 / 41 - 20};
    if (energy(k + to_real(m)) <= 7) waves.push_back(m);
    for (std::size_t s = 0; s < sizes.size(); ++s)
      sizes[s] += m.x >= 0 && energy(to_real(m)) <= cutoffs[s] ? 1 : 0;
  }
  EXPECT_EQ(wave_sphere(lattice, k, 7, {0, 1, 2}, false), waves);
  for (const Int3 grid : {Int3{60, 50, 40}, Int3{40, 60, 50}}) {
    std::vector<Int3> half = wave_sphere(lattice, {}, 7, {0, 1, 2}, false);
    std::erase_if(half, [&](Int3 m) { return !linalg::in_half_sphere(grid, m); });
    linalg::sort_sphere(grid, half);
    EXPECT_EQ(wave_sphere(lattice, {}, 7, linalg::sphere_axes(grid), true), half);
  }

  const NestedSpheres spheres = field_spheres(exec, lattice, lattice, cutoffs);
  ASSERT_EQ(spheres.sizes, sizes);
  std::set<std::array<int, 3>> distinct;
  for (const Int3 m : to_host(spheres.miller)) {
    const auto sphere =
        std::upper_bound(sizes.begin(), sizes.end(), std::ssize(distinct)) - sizes.begin();
    EXPECT_LE(energy(to_real(m)), cutoffs[sphere]);
    EXPECT_TRUE(distinct.insert({m.x, m.y, m.z}).second);
  }
}

class Fields : public test::OnLinkedDevice {
 protected:
  template <class T, int Rank>
  double distance(Array<T, Rank> a, const Array<T, Rank>& b) const {
    linalg::axpy(exec, -1.0, b.view(), a.view());
    return linalg::norm(exec, a.view().flat());
  }
};

TEST_F(Fields, ObeyParsevalAndPartialIntegration) {
  const Calculation calculation = test::distorted_crystal(test::all_models()[0]);
  const test::System system{exec, calculation, calculation.crystal};
  const Grid& grid = system.basis.dense();
  const Density rho = initial_density(system.problem, calculation.electrons);
  const RealField values = grid.to_real(rho.field.view());
  EXPECT_LT(distance(grid.to_reciprocal(values.view()), rho.field), 1e-15);
  EXPECT_NEAR(grid.integrate(rho.total()), 12, 1e-12);
  EXPECT_NEAR(grid.integrate_product(values.view()[0], values.view()[0]),
              grid.integrate_product(rho.total(), rho.total()), 1e-13);

  const GridShare& share = system.basis.dense_share();
  const RealField gradient = share.gradient(rho.field.view());
  const double steepness = grid.dv() * square(linalg::norm(exec, gradient.view().flat()));
  ASSERT_GT(steepness, 0.01);
  EXPECT_NEAR(grid.integrate_product(values.view()[0], share.divergence(gradient.view()).view()[0]),
              -steepness, 1e-13);
}

/// Diamond has fractional translations, and operations that exchange its atoms.
TEST_F(Fields, SymmetrizationIsAProjectionThatKeepsTheCrystal) {
  const Calculation calculation = read_job(
                                      "&control pseudo_dir='/usr/share/espresso/pseudo' /\n"
                                      "&system ibrav=2, celldm(1)=6.7, nat=2, ntyp=1, ecutwfc=12 "
                                      "/\nATOMIC_SPECIES\nC 12 C.pbe-rrkjus.UPF\n"
                                      "ATOMIC_POSITIONS alat\nC 0 0 0\nC 0.25 0.25 0.25\n",
                                      "diamond", {})
                                      .calculation;
  ASSERT_EQ(calculation.symmetry.size(), 48);
  const test::System system{exec, calculation, calculation.crystal};
  const Basis& basis = system.basis;
  const Symmetrizer symmetrizer{basis.dense(), basis.lattice(), calculation.symmetry};
  const auto symmetrized = [&](ReciprocalField field) {
    symmetrizer.symmetrize(field.view());
    return field;
  };
  const ReciprocalField atoms = initial_density(system.problem, calculation.electrons).field;
  EXPECT_LT(distance(symmetrized(atoms.copy()), atoms), 1e-14);

  // Augmenting and then symmetrising must be the same as the reverse.
  Orbitals psi{exec, {basis.waves().length(), 2, 1}};
  randomize(basis, basis.waves().all(), psi.view(), 0);
  const auto weights = to_device<2>(exec, std::vector<double>{1, 2}, {2, 1});
  const auto charge_of = [&](const SiteMatrices& occupancies) {
    auto field = ReciprocalField::zeros(exec, atoms.extents());
    system.problem.augmentation().add_density(occupancies, field.view());
    return field;
  };
  const SiteMatrices raw = system.problem.projectors().occupancies(psi.view(), weights.view());
  const SiteSymmetrizer sites{basis, system.problem.projectors(), calculation.symmetry};
  const ReciprocalField average = symmetrized(charge_of(raw));
  ASSERT_GT(distance(charge_of(raw), average), 1e-5);
  EXPECT_LT(distance(charge_of(sites.symmetrized(raw)), average), 1e-14);
  EXPECT_LT(distance(symmetrized(average.copy()), average), 1e-14);
}

}  // namespace
}  // namespace swell
