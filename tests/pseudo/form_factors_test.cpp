#include "pseudo/form_factors.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "pseudo/bessel_transform.hpp"
#include "pseudo/gth.hpp"
#include "pseudo/gth_parameters.hpp"

namespace swell {
namespace {

RadialMesh logarithmic_mesh(double first, double step, int size) {
  RadialMesh mesh;
  for (int i = 0; i < size; ++i) {
    mesh.r.push_back(first * std::exp(i * step));
    mesh.dr.push_back(step * mesh.r.back());
  }
  return mesh;
}

RadialMesh uniform_mesh(double step, int size) {
  RadialMesh mesh{{}, RadialFunction(size, step)};
  for (int i = 0; i < size; ++i) mesh.r.push_back(i * step);
  return mesh;
}

TEST(RadialMesh, SimpsonsRuleIsExactForParabolasWithOddAndEvenCounts) {
  const RadialMesh mesh = uniform_mesh(0.25, 12);
  RadialFunction f;
  for (const double r : mesh.r) f.push_back(1 - 2 * r + 3 * r * r);
  for (Index n = 3; n <= mesh.size(); ++n) {
    const double r = mesh.r[n - 1];
    EXPECT_NEAR(integrate(mesh, f, n), r - r * r + r * r * r, 1e-13) << n << " points";
  }
}

TEST(RadialMesh, TailsEndAtAnOddCountAroundTenBohr) {
  EXPECT_EQ(points_within_tail_radius(uniform_mesh(0.25, 100)), 41);  // Point 42 is at 10.25.
  EXPECT_EQ(points_within_tail_radius(uniform_mesh(0.3, 100)), 35);   // Point 35 is at 10.2.
  EXPECT_EQ(points_within_tail_radius(uniform_mesh(0.01, 602)), 601);
}

TEST(BesselTransform, MatchesTheDirectSumForRandomFunctions) {
  constexpr Index n_q = 2600;
  std::mt19937 random{1};
  std::uniform_real_distribution<double> uniform{-1, 1};
  for (const auto& mesh : {logarithmic_mesh(1e-5, 0.05, 278), uniform_mesh(0.04, 251)}) {
    std::vector<BesselIntegrand> integrands;
    for (int l = 0; l <= 6; ++l) {
      integrands.push_back({l});
      for (Index i = 0; i < mesh.size(); ++i) integrands[l].f.push_back(uniform(random));
    }
    const auto tables = bessel_transform(mesh, mesh.size(), integrands, form_factor_step, n_q);
    const auto weights = integration_weights(mesh, mesh.size());
    for (const auto& [l, f] : integrands) {
      for (const Index i_q : {0, 1, 2, 29, 30, 31, 100, 255, 256, 257, 777, 1024, 2599}) {
        const long double q = static_cast<double>(i_q) * form_factor_step;
        long double sum = 0;
        for (Index i = 0; i < mesh.size(); ++i) {
          sum += 4 * pi * weights[i] * f[i] * std::sph_bessel(l, q * mesh.r[i]);
        }
        EXPECT_NEAR(tables[l * n_q + i_q], static_cast<double>(sum), 1e-12) << l << " " << q;
      }
    }
  }
}

/// 4π ∫ r² x^(l+2n) exp(−x²/2) j_l(qr) dr with x = r/a, which is a Laguerre function of qa.
double gaussian_transform(int l, int n, double a, double q) {
  const double t = square(q * a) / 2;
  double laguerre = 0;  // n! L_n^(l+½)(t)
  for (int k = 0; k <= n; ++k) {
    laguerre += std::pow(-t, k) * std::tgamma(n + 1) * std::tgamma(n + l + 1.5) /
                (std::tgamma(k + 1) * std::tgamma(n - k + 1) * std::tgamma(k + l + 1.5));
  }
  return std::pow(2 * pi * a * a, 1.5) * std::pow(q * a, l) * std::pow(2, n) * laguerre *
         std::exp(-t);
}

constexpr Index n_q = 6000;

void expect_analytic_local_part(const Pseudopotential& pseudo, const GthTerm& local) {
  const auto polynomial_part = [&](double q) {
    double sum = 0;
    for (int n = 0; n < std::ssize(local.coefficients); ++n) {
      sum += local.coefficients[n] * gaussian_transform(0, n, local.radius, q);
    }
    return sum;
  };
  EXPECT_NEAR(potential_average(pseudo),
              2 * pi * pseudo.valence * square(local.radius) + polynomial_part(0), 1e-10);
  const auto table = short_range_potential_table(pseudo, n_q);
  for (Index i = 1; i < n_q; i += 37) {
    const double q = static_cast<double>(i) * form_factor_step;
    const double screened = std::expm1(-q * q / 4) - std::expm1(-square(q * local.radius) / 2);
    ASSERT_NEAR(table[i], 4 * pi * pseudo.valence * screened / (q * q) + polynomial_part(q), 1e-10)
        << q;
  }
}

void expect_analytic_projectors(const Pseudopotential& pseudo, const std::vector<GthTerm>& terms) {
  const auto tables = projector_tables(pseudo, n_q);
  for (int p = 0, n = 0; p < pseudo.n_projectors(); ++p) {
    const int l = pseudo.projectors[p].l;
    n = p > 0 && pseudo.projectors[p - 1].l == l ? n + 1 : 0;
    const double a = terms[l].radius;
    const double norm = std::sqrt(2 / (a * a * a * std::tgamma(l + 2 * n + 1.5)));
    for (Index i = 0; i < n_q; i += 37) {
      const double q = static_cast<double>(i) * form_factor_step;
      ASSERT_NEAR(tables[p * n_q + i], norm * gaussian_transform(l, n, a, q), 1e-11)
          << p << " " << q;
    }
  }
}

// These have the narrowest and the widest Gaussians, four local terms, and f projectors.
TEST(FormFactors, OfBuiltInPotentialsMatchTheAnalyticTransforms) {
  for (const char* element : {"Li", "Na", "Mg", "Si", "Fe", "Cs", "Ba", "Au"}) {
    for (const auto& parameters : gth_parameters(GthFamily::lda, element)) {
      const std::string name = "gth-lda-q" + std::to_string(parameters.valence);
      SCOPED_TRACE(name + " " + element);
      const auto pseudo = built_in_pseudopotential(name, element).value();
      expect_analytic_local_part(pseudo, parameters.local);
      expect_analytic_projectors(pseudo, parameters.nonlocal);
    }
  }
}

TEST(FormFactors, OfDensitiesOrbitalsAndAugmentationFollowTheirConventions) {
  Pseudopotential pseudo{.mesh = logarithmic_mesh(1e-5, 0.0125, 1201),
                         .projector_points = 1101,
                         .orbitals = {{.l = 1}},
                         .augmentation = Augmentation{{{.l = 4}}}};
  for (const double r : pseudo.mesh.r) {
    const double gaussian = std::exp(-r * r / 2);
    pseudo.core_density.push_back(gaussian);
    pseudo.atomic_density.push_back(4 * pi * r * r * gaussian);
    pseudo.orbitals[0].r_chi.push_back(r * r * gaussian);
    pseudo.augmentation->channels[0].r2_q.push_back(std::pow(r, 6) * gaussian);
  }
  constexpr Index i = 150;
  const auto expected = [](int l) { return gaussian_transform(l, 0, 1, i * form_factor_step); };
  EXPECT_NEAR(core_density_table(pseudo, i + 1)[i], expected(0), 1e-11);
  EXPECT_NEAR(atomic_density_table(pseudo, i + 1)[i], expected(0), 1e-11);
  EXPECT_NEAR(orbital_tables(pseudo, i + 1)[i], expected(1), 1e-11);
  EXPECT_NEAR(augmentation_tables(pseudo, i + 1)[i], expected(4), 1e-11);
}

}  // namespace
}  // namespace swell
