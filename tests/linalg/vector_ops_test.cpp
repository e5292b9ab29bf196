#include "linalg/vector_ops.hpp"

#include "linalg/scaling.hpp"
#include "support/executors.hpp"
#include "support/operands.hpp"

namespace swell::linalg {
namespace {

using test::epsilon_of;
using test::Exact;
using test::Operand;
using test::refusal;

SWELL_ON_BOTH_DEVICES(VectorOps);

/// Empty, shorter than a warp, ragged, in several stretches, and many vectors in several stretches.
constexpr Extents<3> shapes[] = {{0, 2, 2},   {5, 0, 1},     {1, 1, 1},    {31, 3, 2},
                                 {700, 2, 3}, {20011, 2, 1}, {4200, 33, 2}};

/// Sums reach about n, and adding in stretches loses only a few roundings of that.
double sum_tolerance(Index n) { return 16 * static_cast<double>(n) * epsilon_of<double>; }

template <class T, class Factor>
void check_scalings(const Executor& exec) {
  const double tolerance = 8 * epsilon_of<T>;
  for (const Extents<3> shape : shapes) {
    Operand<T> a{exec, shape, 1};
    Operand<Factor> rows{exec, {shape[0], shape[2], 1}, 2};
    Operand<Factor> columns{exec, {shape[1], shape[2], 1}, 3};
    const auto factor = test::rounded<Factor>({0.7, -0.2});
    const auto expected = a.tabulate([&](Index i, Index j, Index m) {
      return test::exact(factor) * rows(i, m) * rows(i) * columns(j, m) * a(i, j, m);
    });
    scale_rows(exec, a.view(), rows.view()[0]);
    scale_rows(exec, a.view(), rows.view()[0][0]);
    scale_columns(exec, a.view(), columns.view()[0]);
    scale(exec, a.view(), factor);
    EXPECT_LE(a.fetch_error(expected), tolerance) << "length " << shape[0];
  }
}

TEST_P(VectorOps, ScalingsMultiplyRowsColumnsAndElements) {
  check_scalings<float, double>(exec);
  check_scalings<double, double>(exec);
  check_scalings<Complex<float>, float>(exec);
  check_scalings<Complex<double>, double>(exec);
  check_scalings<Complex<double>, Complex<double>>(exec);
}

/// ⟨x_i|y_j⟩ in one matrix of the batch.
template <class X, class Y>
Exact inner(const Operand<X>& x, Index i, const Operand<Y>& y, Index j, Index m, Index length) {
  std::complex<long double> sum;
  for (Index k = 0; k < length; ++k) sum += std::conj(x(k, i, m)) * y(k, j, m);
  return Exact{sum};
}

template <class X, class Y>
void check_updates_and_sums(const Executor& exec, Extents<3> shape) {
  const Index n = shape[0];
  const Extents<3> per_vector{shape[1], shape[2], 1};
  Operand<X> x{exec, shape, 1};
  Operand<Y> y{exec, shape, 2};
  Operand<Y> z{exec, shape, 3};
  Operand<Wide<Y>> alpha{exec, per_vector, 4};
  Operand<Wide<Y>> dots{exec, per_vector, 5};
  Operand<double> norms{exec, per_vector, 6};
  const auto beta = test::rounded<Wide<Y>>({-0.4, 0.3});

  const auto expect_update = [&] {
    const auto expected = y.tabulate([&](Index i, Index j, Index m) {
      return alpha(j, m) * x(i, j, m) + test::exact(beta) * y(i, j, m);
    });
    EXPECT_LE(y.fetch_error(expected), 8 * epsilon_of<Y>);
  };
  // Sums are double precision whatever the operands are.
  const auto expect_sums = [&](auto& sums, const auto& bra) {
    const auto sum = [&](Index j, Index m, Index /*one*/) { return inner(bra, j, y, j, m, n); };
    EXPECT_LE(sums.fetch_error(sums.tabulate(sum)), sum_tolerance(n));
  };

  dot(exec, x.view(), y.view(), dots.view()[0]);
  expect_sums(dots, x);
  squared_norm(exec, y.view(), norms.view()[0]);
  expect_sums(norms, y);
  axpby(exec, alpha.view()[0], x.view(), beta, y.view());
  expect_update();
  axpby_squared_norm(exec, alpha.view()[0], x.view(), beta, y.view(), norms.view()[0]);
  expect_update();
  expect_sums(norms, y);
  axpby_dot(exec, alpha.view()[0], x.view(), beta, y.view(), z.view(), dots.view()[0]);
  expect_update();
  expect_sums(dots, z);
}

TEST_P(VectorOps, UpdatesAndSumsMatchTheirFormulas) {
  for (const Extents<3> shape : shapes) {
    SCOPED_TRACE(shape[0]);
    check_updates_and_sums<float, float>(exec, shape);
    check_updates_and_sums<float, double>(exec, shape);
    check_updates_and_sums<Complex<double>, Complex<float>>(exec, shape);
    check_updates_and_sums<Complex<double>, Complex<double>>(exec, shape);
  }
}

template <class A, class X, class Y>
void check_block(const Executor& exec, Index n, Index p, Index q, Index batch) {
  SCOPED_TRACE(testing::Message() << n << " × " << p << " against " << q);
  Operand<X> x{exec, {n, p, batch}, 1};
  Operand<Y> y{exec, {n, q, batch}, 2};
  Operand<A> a{exec, {p, q, batch}, 3};
  Operand<Wide<Y>> dots{exec, {p, q, batch}, 4};

  multi_dot(exec, x.view(), y.view(), dots.view());
  const auto sum = [&](Index i, Index j, Index m) { return inner(x, i, y, j, m, n); };
  EXPECT_LE(dots.fetch_error(dots.tabulate(sum)), sum_tolerance(n));

  multi_axpy(exec, a.view(), x.view(), y.view(), -0.5);
  const auto expected = y.tabulate([&](Index k, Index j, Index m) {
    Exact element = y(k, j, m);
    for (Index i = 0; i < p; ++i) element -= 0.5 * a(i, j, m) * x(k, i, m);
    return element;
  });
  EXPECT_LE(y.fetch_error(expected), 2 * static_cast<double>(p + 1) * epsilon_of<Y>);
}

TEST_P(VectorOps, BlockFormsMatchTheirFormulas) {
  // The last three go to GEMM, and the last one in several chunks on the CPU.
  constexpr Index blocks[][4] = {{0, 9, 5, 1},    {7, 0, 2, 1}, {7, 2, 0, 1},   {1, 1, 1, 1},
                                 {9001, 7, 2, 2}, {1, 8, 4, 1}, {301, 9, 5, 2}, {300, 8, 4, 400}};
  for (const auto& block : blocks) {
    check_block<float, float, float>(exec, block[0], block[1], block[2], block[3]);
    if (block[3] > 2) continue;
    check_block<double, Complex<double>, Complex<double>>(exec, block[0], block[1], block[2], 2);
    check_block<Complex<double>, Complex<float>, Complex<double>>(exec, block[0], block[1],
                                                                  block[2], block[3]);
  }
}

TEST_P(VectorOps, SinglePrecisionOperandsSumInDouble) {
  // In single precision 2²⁴ + 1 rounds to 2²⁴, and 1e30² overflows.
  const auto x = to_device(exec, std::vector<float>{0x1p24F, 1, -0x1p24F});
  const auto ones = to_device(exec, std::vector<float>{1, 1, 1});
  EXPECT_EQ(dot(exec, x.view(), ones.view()), 1.0);
  const auto huge = to_device(exec, std::vector<float>{3 * 0x1p100F, 4 * 0x1p100F});
  EXPECT_EQ(norm(exec, huge.view()), 5 * 0x1p100);
}

TEST_P(VectorOps, ConvertDoesNotReadItsDestination) {
  const auto x = to_device(exec, std::vector<double>{0.1, -2});
  auto y = to_device(exec, std::vector<float>{NAN, INFINITY});
  convert(exec, x.view(), y.view());
  EXPECT_EQ(to_host(y), (std::vector<float>{0.1F, -2}));
}

TEST_P(VectorOps, WrongOperandsAreRefused) {
  Operand<double> a{exec, {4, 3, 1}, 1};
  Operand<double> b{exec, {5, 3, 1}, 2};
  EXPECT_EQ(refusal([&] { axpy(exec, 1, a.view(), b.view()); }),
            "axpby: x is 4×3×1, but must be 5×3×1");
  EXPECT_EQ(refusal([&] { axpy(exec, b.view()[0][0], a.view(), a.view()); }),
            "axpby: alpha is 5×1, but must be 3×1");
  EXPECT_EQ(refusal([&] { scale_rows(exec, a.view(), b.view()[0][0]); }),
            "scale_rows: factors is 5×1, but must be 4×1");
  EXPECT_EQ(refusal([&] { multi_dot(exec, a.view(), b.view(), a.view()); }),
            "multi_dot: x (4×3×1) does not match y (5×3×1)");
  EXPECT_THROW(scale(exec, test::misplaced(a.view()), 2), ArgumentError);
  EXPECT_THROW(norm(exec, test::misplaced(a.view()[0][0])), ArgumentError);
}

}  // namespace
}  // namespace swell::linalg
