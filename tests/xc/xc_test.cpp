#include <gmock/gmock.h>
#include <xc.h>
#include <xc_funcs.h>

#include <random>

#include "core/array.hpp"
#include "core/vec3.hpp"
#include "support/executors.hpp"
#include "xc/evaluate.hpp"

namespace swell {
namespace {

const std::array all_functionals{"PZ",   "PW",   "SLA VWN", "PBE", "PBESOL", "REVPBE",  "RPBE",
                                 "PW91", "BLYP", "OLYP",    "BP",  "WC",     "PW86PBE", "B86BPBE"};

/// ρ and the three components of ∇ρ for each spin, or the derivatives with respect to them.
using Point = std::vector<double>;

struct Result {
  double energy;
  Point slopes;
};

/// The views are strided: they interleave ρ and ∇ρ.
Result evaluate(const Executor& exec, const std::string& name, const Point& point) {
  const Index n_spins = std::ssize(point) / 4;
  const auto in = to_device<3>(exec, point, {1, 4, n_spins});
  auto out = Array<double, 3>::zeros(exec, in.extents());
  Array<double> energy{exec, {1}};
  evaluate_xc(exec, parse_functional(name), in.view().reshaped(4, n_spins).slice(0, 0, 1),
              in.view().slice(1, 1, 3), energy.view(),
              out.view().reshaped(4, n_spins).slice(0, 0, 1), out.view().slice(1, 1, 3));
  return {to_host(energy)[0], to_host(out)};
}

/// Densities from 10⁻⁴ to 10, with reduced gradients of order 1.
Point random_point(int n_spins, std::mt19937& random) {
  std::uniform_real_distribution<double> uniform{-1, 1};
  const double scale = std::pow(10, 2.5 * uniform(random) - 1.5);
  Point point;
  for (int spin = 0; spin < n_spins; ++spin) {
    const double rho = scale * (1 + 0.9 * uniform(random));
    point.push_back(rho);
    for (int axis = 0; axis < 3; ++axis)
      point.push_back(8 * rho * std::cbrt(rho) * uniform(random));
  }
  return point;
}

double libxc_energy(int id, const Point& point) {
  const bool polarized = point.size() == 8;
  const Vec3 up{point[1], point[2], point[3]};
  const Vec3 down = polarized ? Vec3{point[5], point[6], point[7]} : Vec3{};
  const std::array rho{point[0], polarized ? point[4] : 0};
  const std::array sigma{dot(up, up), dot(up, down), dot(down, down)};
  xc_func_type functional{};
  EXPECT_EQ(xc_func_init(&functional, id, polarized ? XC_POLARIZED : XC_UNPOLARIZED), 0);
  // pw.x's value of this constant.
  if (id == XC_GGA_C_P86) xc_func_set_ext_params_name(&functional, "_ftilde", 0.192);
  double epsilon = 0;
  if (functional.info->family == XC_FAMILY_LDA) {
    xc_lda_exc(&functional, 1, rho.data(), &epsilon);
  } else {
    xc_gga_exc(&functional, 1, rho.data(), sigma.data(), &epsilon);
  }
  xc_func_end(&functional);
  return epsilon * (rho[0] + rho[1]);
}

SWELL_ON_BOTH_DEVICES(Xc);

TEST_P(Xc, EnergyAgreesWithLibxc) {
  struct Case {
    const char* name;
    int exchange, correlation;
    double tolerance;  // per electron
  };
  // libxc builds PBE's correlation on a refit of PW that differs in the fifth digit, and its PW91
  // correlation is not quite pw.x's. The next test pins those digits.
  const std::vector<Case> cases{{"PZ", XC_LDA_X, XC_LDA_C_PZ, 1e-13},
                                {"PW", XC_LDA_X, XC_LDA_C_PW, 1e-13},
                                {"SLA VWN", XC_LDA_X, XC_LDA_C_VWN, 1e-13},
                                {"SLA NOC PBX NOGC", XC_GGA_X_PBE, 0, 1e-13},
                                {"SLA NOC PSX NOGC", XC_GGA_X_PBE_SOL, 0, 1e-13},
                                {"SLA NOC REVX NOGC", XC_GGA_X_PBE_R, 0, 1e-13},
                                {"BLYP", XC_GGA_X_B88, XC_GGA_C_LYP, 1e-13},
                                {"OLYP", XC_GGA_X_OPTX, XC_GGA_C_LYP, 1e-13},
                                {"PBE", XC_GGA_X_PBE, XC_GGA_C_PBE, 1e-6},
                                {"PBESOL", XC_GGA_X_PBE_SOL, XC_GGA_C_PBE_SOL, 1e-6},
                                {"RPBE", XC_GGA_X_RPBE, XC_GGA_C_PBE, 1e-6},
                                {"WC", XC_GGA_X_WC, XC_GGA_C_PBE, 1e-6},
                                {"PW91", XC_GGA_X_PW91, XC_GGA_C_PW91, 3e-5},
                                {"BP", XC_GGA_X_B88, XC_GGA_C_P86, 1e-13}};
  std::mt19937 random{1};
  for (const Case& test : cases) {
    for (int trial = 0; trial < 40; ++trial) {
      const Point point = random_point(1 + trial % 2, random);
      const double rho = point[0] + (trial % 2 == 1 ? point[4] : 0);
      double expected = libxc_energy(test.exchange, point);
      if (test.correlation != 0) expected += libxc_energy(test.correlation, point);
      ASSERT_NEAR(evaluate(exec, test.name, point).energy / rho, expected / rho, test.tolerance)
          << test.name;
    }
  }
}

// Recorded from formulas that gave pw.x 7.5's E_xc to 10⁻¹³ Ry on pw.x's own densities of OH.
TEST_P(Xc, KeepsTheDigitsOfPwx) {
  const Point one_spin{0.2, 0.1, -0.2, 0.3};
  const Point two_spins{0.2, 0.1, -0.2, 0.3, 0.05, 0.05, 0, 0.1};
  EXPECT_NEAR(evaluate(exec, "PBE", one_spin).energy, -0.099135225415597, 1e-14);
  EXPECT_NEAR(evaluate(exec, "PBE", two_spins).energy, -0.140778615532806, 1e-14);
  EXPECT_NEAR(evaluate(exec, "PBESOL", one_spin).energy, -0.098052445419553, 1e-14);
  EXPECT_NEAR(evaluate(exec, "PBESOL", two_spins).energy, -0.139360504148704, 1e-14);
  EXPECT_NEAR(evaluate(exec, "PW91", one_spin).energy, -0.099800291411264, 1e-14);
  EXPECT_NEAR(evaluate(exec, "PW91", two_spins).energy, -0.141590102057901, 1e-14);
}

TEST_P(Xc, DerivativesMatchFiniteDifferences) {
  std::mt19937 random{2};
  for (const char* name : all_functionals) {
    for (int trial = 0; trial < 10; ++trial) {
      const Point point = random_point(1 + trial % 2, random);
      const Result result = evaluate(exec, name, point);
      for (std::size_t i = 0; i < point.size(); ++i) {
        // Truncation and rounding errors are both below 1e-9 Ha for this step.
        const double h = 1e-5 * point[i / 4 * 4];
        const auto energy_at = [&](double step) {
          Point moved = point;
          moved[i] += step;
          return evaluate(exec, name, moved).energy;
        };
        ASSERT_NEAR(result.slopes[i], (energy_at(h) - energy_at(-h)) / (2 * h), 1e-8) << name;
      }
    }
  }
}

TEST_P(Xc, EqualSpinsGiveTheUnpolarizedResult) {
  for (const char* name : all_functionals) {
    const Result one = evaluate(exec, name, {0.2, 0.1, -0.2, 0.3});
    const Result two = evaluate(exec, name, {0.1, 0.05, -0.1, 0.15, 0.1, 0.05, -0.1, 0.15});
    // With spin, PBE's γ is rounded by one part in 10⁵.
    EXPECT_NEAR(two.energy, one.energy, 1e-8) << name;
    for (int i = 0; i < 8; ++i) EXPECT_NEAR(two.slopes[i], one.slopes[i % 4], 1e-7) << name;
  }
}

TEST_P(Xc, NegativeDensityHasThePotentialOfItsMagnitude) {
  const Result positive = evaluate(exec, "PBE", {1e-3, 1e-3, 0, 0});
  const Result negative = evaluate(exec, "PBE", {-1e-3, 1e-3, 0, 0});
  EXPECT_LT(positive.energy, 0);
  EXPECT_EQ(negative.energy, -positive.energy);
  EXPECT_EQ(negative.slopes, positive.slopes);
}

TEST_P(Xc, PartsSwitchOffAtTheirThresholds) {
  const auto differs_from_lda = [&](const char* name, const Point& point) {
    return evaluate(exec, name, point).energy != evaluate(exec, "PW", point).energy;
  };
  EXPECT_EQ(evaluate(exec, "PBE", {0.9e-10, 1, 0, 0}).energy, 0);
  EXPECT_LT(evaluate(exec, "PBE", {1.1e-10, 1, 0, 0}).energy, 0);
  EXPECT_FALSE(differs_from_lda("PBE", {0.9e-6, 1, 0, 0}));
  EXPECT_TRUE(differs_from_lda("PBE", {1.1e-6, 1, 0, 0}));
  EXPECT_FALSE(differs_from_lda("PBE", {1e-4, 0.9e-5, 0, 0}));
  EXPECT_TRUE(differs_from_lda("PBE", {1e-4, 1.1e-5, 0, 0}));

  const Point thin{1e-8, 1e-8, 0, 0, 1e-8, 1e-8, 0, 0};
  const Point overpolarized{1e-2, 1e-2, 0, 0, -1e-5, 0, 0, 0};
  for (const Point& point : {thin, overpolarized}) {
    EXPECT_TRUE(differs_from_lda("SLA PW PBX NOGC", point));
    EXPECT_FALSE(differs_from_lda("SLA PW NOGX PBC", point));
  }
}

TEST_P(Xc, RoundingInAnEmptySpinChangesNothing) {
  EXPECT_NEAR(evaluate(exec, "PBE", {0.01, 0.01, 0, 0, -1e-16, 0, 0, 0}).energy,
              evaluate(exec, "PBE", {0.01, 0.01, 0, 0, 0, 0, 0, 0}).energy, 1e-15);
}

TEST_P(Xc, VacuumAndFullPolarizationStayFinite) {
  const std::vector<Point> points{{0, 0, 0, 0},
                                  {1, 0, 0, 0},
                                  {2e-6, 10, 0, 0},
                                  Point(8),
                                  {0.1, 0.1, 0, 0, 0, 0, 0, 0},
                                  {-1e-4, 0.1, 0, 0, 0.1, 0, 0.1, 0},
                                  {2e-10, 1, 0, 0, 1e-5, 1, 0, 0},
                                  {-1e-3, 1, 0, 0, 1e-5, 1, 0, 0}};
  for (const char* name : all_functionals) {
    for (const Point& point : points) {
      const Result result = evaluate(exec, name, point);
      EXPECT_TRUE(std::isfinite(result.energy)) << name;
      for (const double slope : result.slopes) EXPECT_TRUE(std::isfinite(slope)) << name;
    }
  }
}

TEST_P(Xc, OnlyAGgaNeedsGradients) {
  const auto rho = to_device<2>(exec, std::vector{1.0, 8.0}, {2, 1});
  Array<double> energy{exec, {2}};
  Array<double, 2> potential{exec, {2, 1}};
  const auto run = [&](const char* name) {
    evaluate_xc(exec, parse_functional(name), rho.view(), {}, energy.view(), potential.view(), {});
  };
  run("SLA NOC");
  EXPECT_NEAR(to_host(potential)[1], -std::cbrt(3 * 8 / pi), 1e-14);
  run("SLA VWN");
  EXPECT_NEAR(to_host(energy)[1], evaluate(exec, "SLA VWN", {8, 0, 0, 0}).energy, 1e-14);
  EXPECT_THROW(run("PBE"), ArgumentError);
}

TEST(FunctionalName, SpellingsOfOneFunctionalAreEqual) {
  const std::vector<std::pair<std::string, std::string>> spellings{
      {"lda  ", "PZ"},
      {" SLA  PZ   NOGX NOGC", "PZ"},
      {"SLA  PW   NOGX NOGC", "PW"},
      {" SLA  PW   PBE  PBE", "PBE"},
      {"SLA-PW-PBX-PBC", "PBE"},
      {"sla+pw+pbx+pbc", "PBE"},
      {"PBEsol", "PBESOL"},
      {" SLA  PW   PSX  PSC", "PBESOL"},
      {"SLA B88 LYP BLYP", "BLYP"},
      {"SLA PW GGX GGC", "PW91"},
      {"SLA PW REVX PBC", "REVPBE"},
      {"sla vwn", "SLA VWN NOGX NOGC"}};
  for (const auto& [text, name] : spellings) {
    EXPECT_EQ(parse_functional(text).name, name);
    EXPECT_EQ(parse_functional(text), parse_functional(name));
  }
  EXPECT_EQ(parse_functional("PZ"), Functional{});
  EXPECT_NE(parse_functional("PZ"), parse_functional("PW"));
}

TEST(FunctionalName, RefusalsGiveTheReason) {
  const std::vector<std::pair<std::string, std::string>> refusals{
      {"HSE", "hybrid"},
      {"pbe0", "hybrid"},
      {"SLA PW TPSS TPSS", "meta-GGA"},
      {"r2scan", "meta-GGA"},
      {"vdW-DF2", "non-local"},
      {"PBEE", "'PBEE' is not supported"},
      {"SLA PW RPB PBC", "part RPB"},
      {"SLA PZ PW", "both PZ and PW"},
      {"VWN", "no local exchange"},
      {"", "no local exchange"},
      {"SLA B88 BLYP", "no local correlation"}};
  for (const auto& refusal : refusals) {
    EXPECT_THAT([&] { parse_functional(refusal.first); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(refusal.second)));
  }
}

}  // namespace
}  // namespace swell
