#include "linalg/tridiagonal.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "linalg/dense_support.hpp"
#include "support/executors.hpp"

extern "C" void dsterf_(const int* n, double* d, double* e, int* info);  // NOLINT: LAPACK's name.

namespace swell::test::dense {
namespace {

using namespace linalg;
using testing::Each;
using testing::ElementsAre;
using Values = std::vector<double>;

SWELL_ON_BOTH_DEVICES(Bisection);

struct Bands {
  Values d;
  Values e;

  Index order() const { return static_cast<Index>(d.size()); }
  double norm() const {
    double largest = 0;
    for (Index i = 0; i < order(); ++i) {
      largest = std::max(largest, std::abs(d[i]) + (i > 0 ? 2 * std::abs(e[i - 1]) : 0));
    }
    return largest;
  }
};

template <class Diagonal, class OffDiagonal>
Bands bands(int n, Diagonal d, OffDiagonal e) {
  Bands t;
  for (int i = 0; i < n; ++i) t.d.push_back(d(i));
  for (int i = 0; i + 1 < n; ++i) t.e.push_back(e(i));
  return t;
}

auto constant(double value) {
  return [=](int) { return value; };
}

/// λ_k = 4 sin²((k + 1) π / (2n + 2)) scale
Bands toeplitz(int n, double scale = 1) { return bands(n, constant(2 * scale), constant(-scale)); }

double toeplitz_value(int n, Index k) {
  return 4 * square(std::sin(static_cast<double>(k + 1) * pi / (2 * n + 2)));
}

/// λ_k = 2k − (n − 1)
Bands clement(int n) {
  return bands(n, constant(0), [=](int i) { return std::sqrt((i + 1.0) * (n - 1 - i)); });
}

/// Copies of W₂₁⁺, whose own eigenvalues come in close pairs.
Bands glued_wilkinson(int copies, double glue) {
  return bands(
      21 * copies, [](int i) { return std::abs(i % 21 - 10); },
      [=](int i) { return i % 21 == 20 ? glue : 1; });
}

Bands random_bands(int n, unsigned seed, double centre = 0, double spread = 1) {
  const Matrix x = random_matrix<double>(n, 2, seed);
  return bands(
      n, [&](int i) { return centre + spread * x(i, 0).re; },
      [&](int i) { return spread * x(i, 1).re; });
}

Values lapack_values(Bands t) {
  const int n = static_cast<int>(t.order());
  int info = 0;
  dsterf_(&n, t.d.data(), t.e.data(), &info);
  EXPECT_EQ(info, 0);
  return t.d;
}

template <class Real>
class Problem {
 public:
  Problem(const Executor& exec, const std::vector<Bands>& all)
      : exec_{exec},
        d_{exec, band(all, &Bands::d)},
        e_{exec, band(all, &Bands::e)},
        status_{fresh_status(exec, all.size())} {}

  Tridiagonal<Real> matrices() { return {d_.columns(), e_.columns()}; }
  std::vector<int> status() const { return to_host(status_); }

  Batch<Real> values(Index first, Index m, Tolerance tolerance = {}) {
    Batch<Real> values(exec_, m, 1, status_.size());
    bisect(exec_, matrices(), first, values.columns(), status_.view(), tolerance);
    return values;
  }

  std::vector<Matrix> vectors(Batch<Real>& values) {
    Batch<Real> vectors(exec_, matrices().order(), values.view().extent(0), status_.size());
    inverse_iteration(exec_, matrices(), values.columns(), vectors.view(), status_.view());
    return vectors.read();
  }

 private:
  static std::vector<Matrix> band(const std::vector<Bands>& all, Values Bands::*member) {
    std::vector<Matrix> columns;
    for (const Bands& t : all) {
      const Values& x = t.*member;
      columns.push_back(tabulate(std::ssize(x), 1, [&](Index i, Index) { return x[i]; }));
    }
    return columns;
  }

  Executor exec_;
  Batch<Real> d_;
  Batch<Real> e_;
  Array<int> status_;
};

/// T X − X Λ
Matrix residual(const Bands& t, const Values& values, const Matrix& x) {
  return tabulate(x.rows, x.columns, [&](Index i, Index j) {
    return (t.d[i] - values[j]) * x(i, j).re + (i > 0 ? t.e[i - 1] * x(i - 1, j).re : 0) +
           (i + 1 < x.rows ? t.e[i] * x(i + 1, j).re : 0);
  });
}

template <class Real>
void expect_eigenpairs(const Executor& exec, const std::vector<Bands>& all, Index first, Index m) {
  Problem<Real> problem{exec, all};
  auto found = problem.values(first, m);
  EXPECT_THAT(problem.status(), Each(succeeded));
  const auto vectors = problem.vectors(found);
  EXPECT_THAT(problem.status(), Each(succeeded));
  const auto columns = found.read();
  for (std::size_t b = 0; b < all.size(); ++b) {
    const Bands& t = all[b];
    SCOPED_TRACE(testing::Message() << sizeof(Real) << " bytes, n " << t.order() << ", b " << b);
    const Values values = real_parts(columns[b]);
    const Values expected = lapack_values(t);
    const double bound = allowed<Real>(t.order());
    EXPECT_TRUE(std::is_sorted(values.begin(), values.end()));
    for (Index j = 0; j < m; ++j) ASSERT_NEAR(values[j], expected[first + j], bound * t.norm());
    EXPECT_LE(norm(residual(t, values, vectors[b])), bound * t.norm());
    EXPECT_LE(norm(adjoint(vectors[b]) * vectors[b] - identity(m)), bound);
  }
}

void expect_all_eigenpairs(const Executor& exec, const std::vector<Bands>& all) {
  expect_eigenpairs<float>(exec, all, 0, all[0].order());
  expect_eigenpairs<double>(exec, all, 0, all[0].order());
}

TEST_P(Bisection, ToeplitzAndClementMatricesHaveTheirKnownSpectra) {
  constexpr int n = 101;
  const auto values = Problem<double>{exec, {toeplitz(n), clement(n)}}.values(0, n).read();
  for (int k = 0; k < n; ++k) {
    EXPECT_NEAR(values[0](k, 0).re, toeplitz_value(n, k), 16 * epsilon<double>);
    EXPECT_NEAR(values[1](k, 0).re, 2 * k - (n - 1), 4 * n * epsilon<double>);
  }
  expect_all_eigenpairs(exec, {toeplitz(n), clement(n)});
}

TEST_P(Bisection, WilkinsonMatricesGetOrthogonalVectorsHoweverTheyAreGlued) {
  for (const int copies : {1, 2, 10}) {
    std::vector<Bands> all;
    for (const double glue : {0.0, 1e-15, 1e-14, 1e-13, 1e-10, 1e-7, 1e-6, 1e-5, 1e-2}) {
      all.push_back(glued_wilkinson(copies, glue));
    }
    expect_all_eigenpairs(exec, all);
  }
}

TEST_P(Bisection, ClustersOfAnyWidthGetOrthogonalVectors) {
  for (const int n : {2, 7, 150}) {
    std::vector<Bands> all{toeplitz(n, 0), random_bands(n, 0, 1, 0)};
    for (double spread = 1e-16; spread < 1e-3; spread *= 5) {
      all.push_back(random_bands(n, all.size(), 1, spread));
    }
    expect_all_eigenpairs(exec, all);
  }
}

TEST_P(Bisection, ThousandsOfSmallMatricesAgreeWithLapack) {
  std::vector<Bands> all;
  for (unsigned seed = 0; seed < 2000; ++seed) all.push_back(random_bands(5, seed));
  expect_all_eigenpairs(exec, all);
}

TEST_P(Bisection, AnIndexRangeMayCutThroughClusters) {
  expect_eigenpairs<double>(exec, {glued_wilkinson(5, 1e-14), random_bands(105, 1)}, 33, 29);
}

TEST_P(Bisection, GradedMatricesAreSolvedInEitherDirection) {
  constexpr int n = 40;
  const auto falling = [](int i) { return std::pow(0.3, i); };
  const auto rising = [](int i) { return std::pow(0.3, n - i); };
  expect_all_eigenpairs(exec, {bands(n, falling, falling), bands(n, rising, rising)});
}

TEST_P(Bisection, TheSmallEndOfAStronglyGradedMatrixIsResolved) {
  // Hydrogen's s states on the grid r = exp(x): (1/r)(−½ d²/dx² + ⅛)(1/r) − 1/r, of norm 10²⁰.
  constexpr double h = 0.007;
  const auto r = [](int i) { return std::exp(-18 + h * i); };
  const Bands t = bands(
      3300, [&](int i) { return (1 / square(h) + 0.125) / square(r(i)) - 1 / r(i); },
      [&](int i) { return -0.5 / (square(h) * r(i) * r(i + 1)); });
  Problem<double> problem{exec, {t}};
  auto values = problem.values(0, 3);
  const Matrix x = problem.vectors(values)[0];
  EXPECT_THAT(problem.status(), Each(succeeded));
  for (int k = 0; k < 3; ++k) {
    double mean_radius = 0;
    for (int i = 0; i < t.order(); ++i) mean_radius += r(i) * abs2(x(i, k));
    // The differences are of second order, h² = 5e-5.
    EXPECT_NEAR(values.read()[0](k, 0).re * square(k + 1), -0.5, 1e-4);
    EXPECT_NEAR(mean_radius / square(k + 1), 1.5, 1e-3);
  }
}

TEST_P(Bisection, ExtremeScalesNeitherOverflowNorUnderflow) {
  expect_eigenpairs<double>(exec, {toeplitz(30, 1e-300), toeplitz(30, 4e307)}, 0, 30);
  expect_eigenpairs<float>(exec, {toeplitz(30, 1e-35), toeplitz(30, 8e37)}, 0, 30);
}

TEST_P(Bisection, OrderOneHundredThousand) {
  constexpr int n = 100000;
  Problem<double> problem{exec, {toeplitz(n)}};
  auto found = problem.values(n / 2, 4);
  const Values values = real_parts(found.read()[0]);
  for (int k = 0; k < 4; ++k) EXPECT_NEAR(values[k], toeplitz_value(n, n / 2 + k), 4e-15);
  const Matrix x = problem.vectors(found)[0];
  EXPECT_LE(norm(residual(toeplitz(n), values, x)), allowed<double>(n));
  EXPECT_LE(norm(adjoint(x) * x - identity(4)), allowed<double>(n));
}

TEST_P(Bisection, OrdersZeroAndOne) {
  expect_all_eigenpairs(exec, {toeplitz(0)});
  expect_all_eigenpairs(exec, {toeplitz(1), toeplitz(1, -3.5), toeplitz(1, 0)});
}

TEST_P(Bisection, ACoarseToleranceIsMetAndNotExceededByFar) {
  constexpr int n = 200;
  const Matrix values = Problem<double>{exec, {toeplitz(n)}}.values(0, n, {1e-4}).read()[0];
  double error = 0;
  for (int k = 0; k < n; ++k)
    error = std::max(error, std::abs(values(k, 0).re - toeplitz_value(n, k)));
  EXPECT_LT(error, 1e-4);
  EXPECT_GT(error, 1e-7);
}

TEST_P(Bisection, BoundsCountsAndIntervalsAgreeWithTheSpectrum) {
  Problem<double> problem{exec,
                          {clement(5), bands(
                                           5, [](int i) { return i; }, constant(0))}};
  Array<double, 2> bounds{exec, {2, 2}};
  gerschgorin_bounds(exec, problem.matrices(), bounds.view());
  EXPECT_THAT(to_host(bounds), ElementsAre(-2 * std::sqrt(6), 2 * std::sqrt(6), 0, 4));

  const auto shifts = to_device<2>(exec, Values{-infinity, 1, 1e300, 2, 1.999, nan}, {3, 2});
  Array<int, 2> counts{exec, {3, 2}};
  sturm_counts(exec, problem.matrices(), shifts.view(), counts.view());
  EXPECT_THAT(to_host(counts), ElementsAre(0, 3, 5, 3, 2, not_finite));

  Array<double, 2> values{exec, {3, 2}};
  auto found = fresh_status(exec, 2);
  auto status = fresh_status(exec, 2);
  bisect_interval(exec, problem.matrices(), 0.5, 9, values.view(), found.view(), status.view());
  const auto near = [](double x) { return testing::DoubleNear(x, 1e-14); };
  EXPECT_THAT(to_host(found), ElementsAre(2, 4));
  EXPECT_THAT(to_host(values),
              ElementsAre(near(2), near(4), testing::IsNan(), near(1), near(2), near(3)));
  EXPECT_THAT(to_host(status), Each(succeeded));
}

TEST_P(Bisection, ANonFiniteMatrixGetsAStatusAndSparesTheOthers) {
  std::vector<Bands> all(3, toeplitz(9));
  all[0].d[4] = nan;
  all[2].e[7] = infinity;
  Problem<double> problem{exec, all};
  auto values = problem.values(0, 9);
  EXPECT_THAT(problem.status(), ElementsAre(not_finite, succeeded, not_finite));
  const Matrix x = problem.vectors(values)[1];
  EXPECT_THAT(problem.status(), ElementsAre(not_finite, succeeded, not_finite));
  EXPECT_LE(norm(residual(all[1], real_parts(values.read()[1]), x)), allowed<double>(9));
}

TEST_P(Bisection, ValuesThatAreNoEigenvaluesOrOutOfOrderDoNotConverge) {
  Problem<double> problem{exec, {clement(3), clement(3)}};
  Matrix wrong{2, 1};
  Matrix descending{2, 1};
  wrong(1, 0) = 1;
  descending(0, 0) = 2;
  Batch<double> values{exec, {wrong, descending}};
  problem.vectors(values);
  EXPECT_THAT(problem.status(), Each(not_converged));
}

TEST_P(Bisection, WrongArgumentsAreRefused) {
  Problem<double> problem{exec, {toeplitz(4)}};
  EXPECT_THROW(problem.values(2, 3), ArgumentError);
  EXPECT_THROW(problem.values(-1, 1), ArgumentError);
  EXPECT_THROW(problem.values(0, 1, {nan}), ArgumentError);
  EXPECT_THROW((Problem<double>{exec, {{{1, 2}, {1, 2}}}}.values(0, 1)), ArgumentError);
}

}  // namespace
}  // namespace swell::test::dense
