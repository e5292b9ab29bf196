#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <random>
#include <sstream>

#include "core/error.hpp"
#include "io/upf.hpp"
#include "pseudo/configuration.hpp"
#include "pseudo/elements.hpp"
#include "pseudo/gth.hpp"
#include "pseudo/gth_parameters.hpp"
#include "pseudo/radial_atom.hpp"
#include "pseudo/radial_equation.hpp"

namespace swell {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Elements, LabelsStartWithTheirSymbol) {
  for (const char* label : {"Fe", "Fe1", "Fe_up", "FE", "fe", "Fe2+"}) {
    EXPECT_EQ(element_of_label(label), "Fe") << label;
  }
  for (const char* label : {"C", "C1", "c_a", "Cx"}) EXPECT_EQ(element_of_label(label), "C");
  for (const char* label : {"", "X", "1H"}) EXPECT_EQ(element_of_label(label), std::nullopt);
  EXPECT_EQ(atomic_number("Rn"), 86);
  EXPECT_EQ(standard_mass("Si"), 28.085);
}

std::string configuration(const char* element, double valence) {
  std::ostringstream text;
  for (const auto& [n, l, occupation] : valence_shells(atomic_number(element).value(), valence)) {
    text << n << "spdf"[l] << occupation << ' ';
  }
  return text.str();
}

TEST(Configuration, ValenceShellsAreTheOutermost) {
  EXPECT_EQ(configuration("H", 1.25), "1s1 ");
  EXPECT_EQ(configuration("Si", 4), "3s2 3p2 ");
  EXPECT_EQ(configuration("Fe", 16), "3s2 3p6 3d6 4s2 ");
  EXPECT_EQ(configuration("Ga", 13), "3d10 4s2 4p1 ");
  EXPECT_EQ(configuration("Ce", 4), "4f1 5d1 6s2 ");
  EXPECT_EQ(configuration("Au", 19), "5s2 5p6 5d10 6s1 ");
  EXPECT_EQ(configuration("Au", 1), "6s1 ");
  EXPECT_EQ(configuration("U", 14), "5f3 6s2 6p6 6d1 7s2 ");
}

TEST(BuiltIn, NamesSelectFamilyAndValence) {
  const auto iron = built_in_pseudopotential("gth-pbe", "Fe").value();
  EXPECT_EQ(iron.valence, 16);
  EXPECT_EQ(iron.functional, "PBE");
  EXPECT_TRUE(iron.orbitals.at(0).computed);
  const auto soft_iron = built_in_pseudopotential("gth-lda-q8", "Fe").value();
  EXPECT_EQ(soft_iron.valence, 8);
  EXPECT_EQ(soft_iron.functional, "PZ");
  for (const char* name : {"", "Fe.upf", "gth-pbe.upf", "gth-pbe-q8.upf", "gth-pbe8", "gth-blyp"}) {
    EXPECT_FALSE(built_in_pseudopotential(name, "Fe")) << name;
  }
}

TEST(BuiltIn, ErrorsListWhatExists) {
  EXPECT_THAT([] { built_in_pseudopotential("gth-lda-q9", "Fe"); },
              ThrowsMessage<InputError>(HasSubstr("gth-lda-q16 (the default) or gth-lda-q8")));
  EXPECT_THAT([] { built_in_pseudopotential("gth-pbe", "Ce"); },
              ThrowsMessage<InputError>(HasSubstr("H to Rn without the lanthanides")));
}

/// Compares with the numbers that follow a title in CP2K's table.
void expect_same_numbers(const GthParameters& ours, std::istream& table) {
  std::string electrons;
  std::getline(table, electrons);
  const auto expect_next = [&](double value) {
    double theirs = 0;
    table >> theirs;
    EXPECT_EQ(value, theirs);
  };
  const auto expect_term = [&](const GthTerm& term, bool triangle) {
    expect_next(term.radius);
    Index n = 0;
    table >> n;
    EXPECT_EQ(std::ssize(term.coefficients), triangle ? n * (n + 1) / 2 : n);
    for (const double c : term.coefficients) expect_next(c);
  };
  expect_term(ours.local, false);
  expect_next(static_cast<double>(ours.nonlocal.size()));
  for (const auto& term : ours.nonlocal) expect_term(term, true);
}

TEST(BuiltIn, ParametersAndDefaultsAreThoseOfCp2k) {
  std::ifstream table{"/usr/share/cp2k/GTH_POTENTIALS"};
  if (!table) GTEST_SKIP() << "cp2k-data is not installed";
  int compared = 0;
  for (std::string title; std::getline(table, title);) {
    for (const auto family : {GthFamily::lda, GthFamily::pbe}) {
      const std::string name = family == GthFamily::lda ? " GTH-PADE" : " GTH-PBE";
      const auto found = gth_parameters(family, title.substr(0, title.find(name + "-q")));
      const auto has = [&](const std::string& word) {
        return (title + ' ').find(word + ' ') != std::string::npos;
      };
      for (const auto& ours : found) {
        if (!has(name + "-q" + std::to_string(ours.valence))) continue;
        SCOPED_TRACE(title);
        EXPECT_EQ(has(name), &ours == found.data());
        expect_same_numbers(ours, table);
        ++compared;
      }
    }
  }
  EXPECT_EQ(compared, 116 + 90);
}

// With T = −½ d²/dx² between walls, a projector that is a mixture of T's own states gives a
// two-level problem.
TEST(RadialEquation, SolvesATwoLevelProblem) {
  constexpr int n = 60;
  const auto level = [](int k) { return 1 - std::cos(k * pi / (n + 1)); };
  std::mt19937 random{2};
  for (int trial = 0; trial < 20; ++trial) {
    const int k = std::uniform_int_distribution{3, 30}(random);
    const double d = std::uniform_real_distribution{-8.0, -4.0}(random);
    RadialHamiltonian h{RadialFunction(n, 1.0), RadialFunction(n - 1, -0.5), {{}}, {d}};
    for (int i = 1; i <= n; ++i) {
      const double x = i * pi / (n + 1);
      h.projectors[0].push_back((std::sin(k * x) + std::sin(2 * k * x)) / std::sqrt(n + 1));
    }
    std::vector<RadialState> states(2);
    update_lowest_states(Executor::cpu(), h, states);
    const double splitting = std::hypot(level(k) - level(2 * k), d);
    EXPECT_NEAR(states[0].energy, (level(k) + level(2 * k) + d - splitting) / 2, 1e-9);
    EXPECT_NEAR(states[1].energy, level(1), 1e-9);
  }
}

TEST(RadialAtom, IsBoundAndNeutralForEveryBuiltInPotential) {
  for (int z = 1; z <= 86; ++z) {
    const std::string element = element_symbol(z);
    for (const auto family : {GthFamily::lda, GthFamily::pbe}) {
      const auto potentials = gth_parameters(family, element);
      EXPECT_EQ(potentials.empty(), z >= 57 && z <= 71) << element;
      for (const auto& parameters : potentials) {
        const std::string name = (family == GthFamily::lda ? "gth-lda-q" : "gth-pbe-q") +
                                 std::to_string(parameters.valence);
        SCOPED_TRACE(testing::Message{} << name << " " << element);
        const auto pseudo = built_in_pseudopotential(name, element).value();
        const RadialAtom atom = solve_radial_atom(pseudo);
        EXPECT_TRUE(atom.converged);
        // The least bound of all valence electrons, caesium's, lies at −0.08 Ha.
        EXPECT_THAT(atom.energies, testing::Each(testing::Lt(-0.07)));
        EXPECT_NEAR(integrate(pseudo.mesh, pseudo.atomic_density, pseudo.mesh.size()),
                    pseudo.valence, 1e-12);
      }
    }
  }
}

// Kotochigova et al., Phys. Rev. A 55, 191 (1997). The potentials were fitted to these levels, for
// silicon with relativistic shifts of 1.5 mHa.
TEST(RadialAtom, HasTheAllElectronLdaLevels) {
  const auto expect_levels = [](const char* element, const std::vector<double>& levels) {
    const auto atom = solve_radial_atom(built_in_pseudopotential("gth-lda", element).value());
    EXPECT_THAT(atom.energies, testing::Pointwise(testing::DoubleNear(3e-3), levels)) << element;
  };
  expect_levels("H", {-0.2335});
  expect_levels("O", {-0.8714, -0.3384});
  expect_levels("Si", {-0.3981, -0.1533});
}

TEST(RadialAtom, ReproducesTheOrbitalsInAFile) {
  for (const std::string name : {"Mg.pz-n-vbc.UPF", "Si.pz-vbc.UPF", "Si_r.upf", "pb_s.UPF"}) {
    const std::string path = "/usr/share/espresso/pseudo/" + name;
    if (!std::ifstream{path}) GTEST_SKIP() << "quantum-espresso-data is not installed";
    const auto pseudo = read_upf(path);
    for (const auto& computed : solve_radial_atom(pseudo).orbitals) {
      const auto stored =
          std::find_if(pseudo.orbitals.begin(), pseudo.orbitals.end(),
                       [&](const auto& orbital) { return orbital.l == computed.l; });
      RadialFunction product = computed.r_chi;
      for (std::size_t i = 0; i < product.size(); ++i) product[i] *= stored->r_chi[i];
      EXPECT_NEAR(std::abs(integrate(pseudo.mesh, product, pseudo.mesh.size())), 1, 1e-3)
          << name << " " << computed.label;
    }
  }
}

}  // namespace
}  // namespace swell
