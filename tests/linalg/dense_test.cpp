// Cholesky, triangular solves, inversion and the Hermitian eigensolver.
#include <gmock/gmock.h>

#include "linalg/cholesky.hpp"
#include "linalg/dense_support.hpp"
#include "linalg/eigensolver.hpp"
#include "linalg/inverse.hpp"
#include "support/executors.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): LAPACK's name.
extern "C" void zgesv_(const int* n, const int* columns, void* a, const int* lda, int* pivots,
                       void* b, const int* ldb, int* info);

namespace swell::test::dense {
namespace {

using namespace linalg;
using testing::Each;
using testing::ElementsAre;
using Matrices = std::vector<Matrix>;

SWELL_ON_BOTH_DEVICES(Dense);

constexpr std::array routes{Route::own, Route::vendor};

template <class T>
testing::Message label(Index n, Route route = Route::fastest) {
  return testing::Message() << (is_complex<T> ? "complex " : "real ") << sizeof(RealOf<T>) << ", n "
                            << n << ", route " << static_cast<int>(route);
}

template <class T>
Matrix random_hermitian(Index n, unsigned seed) {
  const Matrix a = random_matrix<T>(n, n, seed);
  return a + adjoint(a);
}

/// Its eigenvalues lie between ½ and 3/2.
template <class T>
Matrix random_positive(Index n, unsigned seed) {
  const Matrix a = random_hermitian<T>(n, seed);
  return identity(n) + 0.5 / norm(a) * a;
}

template <class T>
Matrix with_spectrum(const std::vector<double>& values, unsigned seed) {
  const Matrix q = random_unitary<T>(std::ssize(values), seed);
  return q * diagonal(values) * adjoint(q);
}

/// 0, 0, 0, 0, 0, 0, 1, 1, …
std::vector<double> shells(Index n) {
  std::vector<double> values;
  for (Index i = 0; i < n; ++i) values.push_back(std::floor(static_cast<double>(i) / 6));
  return values;
}

Matrix lower_part(const Matrix& a) {
  return tabulate(a.rows, a.rows, [&](Index i, Index j) { return i < j ? Number{0} : a(i, j); });
}

struct Outcome {
  Matrices matrices;
  std::vector<int> status;
  Matrices values;
};

template <class T>
Outcome factorise(const Executor& exec, const Matrices& all, Route route) {
  Batch<T> a{exec, lower_only(all)};
  auto status = fresh_status(exec, all.size());
  cholesky(exec, a.view(), status.view(), route);
  return {a.read(), to_host(status)};
}

TEST_P(Dense, CholeskyFactorsMultiplyBackToTheMatrix) {
  for_each_scalar([&]<class T>(T) {
    for (const Index n : {0, 1, 2, 33, 180}) {
      Matrices all{random_positive<T>(n, 1)};
      if (n < 100) all.push_back(1e30 * random_positive<T>(n, 2));
      for (const Route route : routes) {
        SCOPED_TRACE(label<T>(n, route));
        const Outcome outcome = factorise<T>(exec, all, route);
        EXPECT_THAT(outcome.status, Each(succeeded));
        for (std::size_t b = 0; b < all.size(); ++b) {
          const Matrix l = lower_part(outcome.matrices[b]);
          EXPECT_LE(norm(l * adjoint(l) - all[b]), allowed<T>(n) * norm(all[b]));
          EXPECT_TRUE(n < 2 || std::isnan(outcome.matrices[b](0, 1).re));
        }
      }
    }
  });
}

TEST_P(Dense, CholeskyNamesTheFirstBadBlockOfEachMatrix) {
  Matrices all(4, random_positive<Number>(6, 1));
  all[0](2, 2) = -1;
  all[2](4, 1) = nan;
  all[3](5, 5) = infinity;
  for (const Route route : routes) {
    EXPECT_THAT(factorise<Number>(exec, all, route).status, ElementsAre(3, succeeded, 5, 6));
  }
}

template <class T>
void expect_solves(const Executor& exec, Side side, Op op, Extents<3> shape, Route route) {
  const auto [n, vectors, count] = shape;
  SCOPED_TRACE(label<T>(n, route) << ", side " << int(side) << ", op " << int(op));
  Matrices lower;
  Matrices given;
  for (unsigned b = 0; b < count; ++b) {
    lower.push_back(lower_part(random_matrix<T>(n, n, b) + (n + 1.0) * identity(n)));
    given.push_back(side == Side::left ? random_matrix<T>(n, vectors, b + 9)
                                       : random_matrix<T>(vectors, n, b + 9));
  }
  Batch<T> x{exec, given};
  solve_triangular(exec, side, op, Batch<T>{exec, lower_only(lower)}.view(), x.view(), route);
  const Matrices solutions = x.read();
  for (Index b = 0; b < count; ++b) {
    Matrix l = op == Op::none ? lower[b] : adjoint(lower[b]);
    for (Number& z : l.elements) z = op == Op::transpose ? conj(z) : z;
    const Matrix product = side == Side::left ? l * solutions[b] : solutions[b] * l;
    EXPECT_LE(norm(product - given[b]), allowed<T>(n) * norm(given[b]));
  }
}

TEST_P(Dense, TriangularSolvesUndoTheProduct) {
  for_each_scalar([&]<class T>(T) {
    for (const Side side : {Side::left, Side::right}) {
      for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
        for (const Extents<3> shape : {Extents<3>{0, 2, 1}, {1, 1, 2}, {37, 11, 3}, {5, 70, 1}}) {
          for (const Route route : routes) expect_solves<T>(exec, side, op, shape, route);
        }
      }
    }
  });
  expect_solves<Number>(exec, Side::right, Op::adjoint, {4, 100000, 2}, Route::fastest);
}

template <class T>
Outcome inverses(const Executor& exec, const Matrices& all) {
  Batch<T> a{exec, all};
  auto status = fresh_status(exec, all.size());
  invert(exec, a.view(), status.view());
  return {a.read(), to_host(status)};
}

Matrix lapack_inverse(Matrix a) {
  const int n = static_cast<int>(a.rows);
  Matrix x = identity(n);
  std::vector<int> pivots(n);
  int info = 0;
  if (n > 0) zgesv_(&n, &n, a.elements.data(), &n, pivots.data(), x.elements.data(), &n, &info);
  EXPECT_EQ(info, 0);
  return x;
}

template <class T>
void expect_inverses(const Executor& exec, const Matrices& all) {
  const Index n = all[0].rows;
  const Outcome outcome = inverses<T>(exec, all);
  for (std::size_t b = 0; b < all.size(); ++b) {
    SCOPED_TRACE(label<T>(n) << ", matrix " << b);
    const Matrix& x = outcome.matrices[b];
    const Matrix expected = lapack_inverse(all[b]);
    const double condition = norm(all[b]) * norm(expected);
    EXPECT_EQ(outcome.status[b], succeeded);
    EXPECT_LE(norm(x * all[b] - identity(n)), allowed<T>(n) * condition);
    EXPECT_LE(norm(x - expected), allowed<T>(n) * condition * norm(expected));
  }
}

/// Has zeros on the diagonal, so that every step must look for its pivot.
Matrix cyclic_shift(Index n) {
  return tabulate(n, n, [=](Index i, Index j) { return i == (j + 1) % n ? j + 1.0 : 0; });
}

TEST_P(Dense, InversesAgreeWithLapackAtEverySize) {
  for_each_scalar([&]<class T>(T) {
    for (const Index n : {0, 1, 2, 3, 4, 7, 8, 11, 13, 16, 23, 25, 32, 33, 49, 64, 65, 100}) {
      const Matrix a = random_matrix<T>(n, n, n);
      expect_inverses<T>(exec, {a, cyclic_shift(n), 1e-25 * a, 1e30 * a});
    }
  });
  const Matrix a = random_matrix<Number>(9, 9, 1);
  expect_inverses<Number>(exec, {1e-290 * a, 1e290 * a});
  expect_inverses<Number>(exec, {random_matrix<Number>(460, 460, 1)});
}

TEST_P(Dense, IllConditionedMatricesKeepASmallResidual) {
  for (const Index n : {5, 30, 64, 100}) {
    Matrices all;
    for (const double condition : {1e4, 1e8, 1e12}) {
      std::vector<double> singular_values;
      for (Index i = 0; i < n; ++i) singular_values.push_back(std::pow(condition, i / (1.0 - n)));
      all.push_back(random_unitary<Number>(n, 1) * with_spectrum<Number>(singular_values, 2));
    }
    expect_inverses<Number>(exec, all);
  }
  const Matrix hilbert = tabulate(10, 10, [](Index i, Index j) { return 1.0 / (i + j + 1); });
  expect_inverses<double>(exec, {hilbert});
}

TEST_P(Dense, ASingularMatrixGetsAStatusAndSparesTheOthers) {
  for (const Index n : {4, 8, 40, 70}) {
    Matrices all(5, random_matrix<Number>(n, n, 1));
    all[0] = Matrix{n, n};
    for (Index i = 0; i < n; ++i) all[2](i, n - 2) = 0;
    all[3](1, n - 1) = nan;
    all[4](n - 1, 0) = infinity;
    const Outcome outcome = inverses<Number>(exec, all);
    EXPECT_THAT(outcome.status, ElementsAre(1, succeeded, n - 1, not_finite, not_finite));
    EXPECT_EQ(norm(outcome.matrices[1] - inverses<Number>(exec, {all[1]}).matrices[0]), 0);
  }
}

TEST_P(Dense, InversionTakesHostMemoryAndCountsFlopsLikeLapack) {
  const Matrices all(1001, cyclic_shift(3));
  Batch<Number> a{Executor::cpu(), all};
  std::vector<int> status(all.size(), -99);
  // For n = 3, getrf has 11 products and 5 sums, and getri 25 and 7.
  EXPECT_EQ(invert(exec, a.view(), host_view(status)), 1001 * (6 * 36 + 2 * 12));
  EXPECT_THAT(status, Each(succeeded));
  EXPECT_LE(norm(a.read().back() * all.back() - identity(3)), allowed<Number>(3));
}

/// Of the standard problem if s is empty.
template <class T>
Outcome diagonalise(const Executor& exec, const Matrices& a, const Matrices& s, Index m,
                    Route route) {
  Batch<T> matrices{exec, lower_only(a)};
  Batch<RealOf<T>> values{exec, m, 1, a.size()};
  Batch<T> vectors{exec, a[0].rows, m, a.size()};
  auto status = fresh_status(exec, a.size());
  if (s.empty()) {
    lowest_eigenpairs(exec, matrices.view(), values.columns(), vectors.view(), status.view(),
                      route);
  } else {
    lowest_eigenpairs(exec, matrices.view(), Batch<T>{exec, lower_only(s)}.view(), values.columns(),
                      vectors.view(), status.view(), route);
  }
  return {vectors.read(), to_host(status), values.read()};
}

/// Checks the residual, the orthogonality, and the eigenvalues against LAPACK's.
template <class T>
void expect_eigenpairs(const Executor& exec, const Matrices& a, const Matrices& s, Index m,
                       Route route) {
  const Index n = a[0].rows;
  const Outcome outcome = diagonalise<T>(exec, a, s, m, route);
  const Outcome lapack = diagonalise<Number>(Executor::cpu(), a, s, m, Route::vendor);
  for (std::size_t b = 0; b < a.size(); ++b) {
    SCOPED_TRACE(label<T>(n, route) << ", m " << m << ", matrix " << b);
    const Matrix& x = outcome.matrices[b];
    const Matrix sx = s.empty() ? x : s[b] * x;
    const std::vector<double> values = real_parts(outcome.values[b]);
    EXPECT_EQ(outcome.status[b], succeeded);
    EXPECT_TRUE(std::is_sorted(values.begin(), values.end()));
    EXPECT_LE(norm(outcome.values[b] - lapack.values[b]), allowed<T>(n) * norm(a[b]));
    EXPECT_LE(norm(a[b] * x - sx * diagonal(values)), allowed<T>(n) * norm(a[b]));
    EXPECT_LE(norm(adjoint(x) * sx - identity(m)), allowed<T>(n));
  }
}

TEST_P(Dense, LowestEigenpairsOfRandomAndDegenerateMatrices) {
  for_each_scalar([&]<class T>(T) {
    for (const Index n : {0, 1, 2, 3, 16, 45}) {
      const Matrices a{random_hermitian<T>(n, 1), with_spectrum<T>(shells(n), 2),
                       diagonal(shells(n)), identity(n), Matrix{n, n}};
      for (const Route route : routes) {
        for (const Index m : {n / 2, n}) expect_eigenpairs<T>(exec, a, {}, m, route);
      }
    }
  });
}

TEST_P(Dense, EigenproblemsTooLargeForScratchMemory) {
  expect_eigenpairs<Number>(exec, {with_spectrum<Number>(shells(188), 1)}, {}, 188, Route::own);
  expect_eigenpairs<double>(exec, {random_hermitian<double>(270, 1)},
                            {random_positive<double>(270, 2)}, 20, Route::fastest);
}

TEST_P(Dense, NearlyDiagonalGeneralisedProblemsStayOrthonormal) {
  for_each_scalar([&]<class T>(T) {
    for (const Index n : {1, 4, 24, 50}) {
      Matrices a;
      Matrices s;
      for (double size = 1e-18; size < 1; size *= 7) {
        a.push_back(diagonal(shells(n)) + identity(n) + size * random_hermitian<T>(n, a.size()));
        s.push_back((1 - size) * identity(n) + size * random_positive<T>(n, 99 + s.size()));
      }
      for (const Route route : routes) expect_eigenpairs<T>(exec, a, s, n, route);
    }
  });
}

TEST_P(Dense, EigenproblemsAtExtremeScales) {
  const Matrix a = random_hermitian<Number>(12, 1);
  for (const Route route : routes) {
    expect_eigenpairs<Number>(exec, {1e-290 * a, 1e300 * a}, {}, 6, route);
    expect_eigenpairs<Complex<float>>(exec, {1e-30 * a, 1e35 * a}, {}, 6, route);
  }
}

TEST_P(Dense, ABadEigenproblemGetsAStatusAndSparesTheOthers) {
  Matrices a(4, diagonal({3, 1, 2, 5, 4}));
  Matrices s(4, identity(5));
  a[0](4, 2) = nan;
  a[2](3, 3) = infinity;
  s[3](1, 1) = 0;
  for (const Route route : routes) {
    EXPECT_THAT(diagonalise<Number>(exec, a, {}, 2, route).status,
                ElementsAre(not_finite, succeeded, not_finite, succeeded));
    const Outcome outcome = diagonalise<Number>(exec, a, s, 2, route);
    EXPECT_THAT(outcome.status, ElementsAre(not_finite, succeeded, not_finite, 2));
    EXPECT_NEAR(outcome.values[1](1, 0).re, 2, 1e-14);
  }
}

TEST_P(Dense, AnEmptyBatchIsNoError) {
  Array<Number, 3> a{exec, {5, 5, 0}};
  Array<double, 2> values{exec, {5, 0}};
  Array<int> status{exec, {0}};
  EXPECT_EQ(invert(exec, a.view(), status.view()), 0);
  EXPECT_NO_THROW(cholesky(exec, a.view(), status.view()));
  EXPECT_NO_THROW(solve_triangular(exec, Side::left, Op::none, a.view(), a.view()));
  EXPECT_NO_THROW(lowest_eigenpairs(exec, a.view(), values.view(), a.view(), status.view()));
}

TEST_P(Dense, WrongArgumentsAreRefused) {
  Batch<double> square{exec, 3, 3, 2};
  Batch<double> wide{exec, 3, 4, 2};
  Batch<double> values{exec, 4, 1, 2};
  auto status = fresh_status(exec, 2);
  EXPECT_THROW(invert(exec, wide.view(), status.view()), ArgumentError);
  EXPECT_THROW(cholesky(exec, wide.view(), status.view()), ArgumentError);
  EXPECT_THROW(cholesky(exec, square.view(), status.view().slice(0, 0, 1)), ArgumentError);
  EXPECT_THROW(solve_triangular(exec, Side::right, Op::none, square.view(), wide.view()),
               ArgumentError);
  EXPECT_THROW(lowest_eigenpairs(exec, square.view(), values.columns(), wide.view(), status.view()),
               ArgumentError);
  const BatchView<double> elsewhere{
      square.view().data(), {3, 3, 2}, exec.is_gpu() ? Memory::host : Memory::gpu};
  EXPECT_THROW(cholesky(exec, elsewhere, status.view()), ArgumentError);
}

}  // namespace
}  // namespace swell::test::dense
