#include "linalg/gemm.hpp"

#include <omp.h>

#include "support/executors.hpp"
#include "support/operands.hpp"

namespace swell::linalg {
namespace {

using test::Exact;
using test::Operand;

SWELL_ON_BOTH_DEVICES(Gemm);

struct Case {
  Op op_a, op_b;
  Index m, n, k, batch;
  bool one_a = false;
  Arithmetic arithmetic = Arithmetic::full;
};

template <class T>
Exact element(Op op, const Operand<T>& a, Index i, Index j, Index matrix) {
  if (op == Op::none) return a(i, j, matrix);
  return op == Op::transpose ? a(j, i, matrix) : std::conj(a(j, i, matrix));
}

Extents<3> stored_shape(Op op, Index rows, Index columns, Index batch) {
  return op == Op::none ? Extents<3>{rows, columns, batch} : Extents<3>{columns, rows, batch};
}

template <class T>
void check_product(const Executor& exec, const Case& test_case) {
  const Case& t = test_case;
  Operand<T> a{exec, stored_shape(t.op_a, t.m, t.k, t.one_a ? 1 : t.batch), 1};
  Operand<T> b{exec, stored_shape(t.op_b, t.k, t.n, t.batch), 2};
  Operand<T> c{exec, {t.m, t.n, t.batch}, 3};
  const T alpha = test::rounded<T>({0.75, -0.5});
  const T beta = test::rounded<T>({-0.25, 0.5});
  const auto expected = c.tabulate([&](Index i, Index j, Index matrix) {
    Exact sum;
    for (Index l = 0; l < t.k; ++l) {
      sum += element(t.op_a, a, i, l, t.one_a ? 0 : matrix) * element(t.op_b, b, l, j, matrix);
    }
    return test::exact(alpha) * sum + test::exact(beta) * c(i, j, matrix);
  });
  gemm(exec, t.op_a, t.op_b, alpha, a.view(), b.view(), beta, c.view(), t.arithmetic);
  // k roundings of partial sums of size √k, adding at random.
  const double epsilon = t.arithmetic == Arithmetic::tf32 ? 0x1p-10 : test::epsilon_of<T>;
  EXPECT_LE(c.fetch_error(expected), 4 * static_cast<double>(t.k + 1) * epsilon)
      << t.m << " × " << t.n << " × " << t.k << " × " << t.batch;
}

void check_all_types(const Executor& exec, const Case& test_case) {
  check_product<float>(exec, test_case);
  check_product<double>(exec, test_case);
  check_product<Complex<float>>(exec, test_case);
  check_product<Complex<double>>(exec, test_case);
}

TEST_P(Gemm, MatchesTheTripleLoopForEveryOp) {
  for (const Op op_a : {Op::none, Op::transpose, Op::adjoint}) {
    for (const Op op_b : {Op::none, Op::transpose, Op::adjoint}) {
      check_all_types(exec, {op_a, op_b, 7, 5, 9, 3});
      check_all_types(exec, {op_a, op_b, 7, 5, 9, 3, true});
      check_all_types(exec, {op_a, op_b, 1, 1, 1, 1});
    }
  }
}

TEST_P(Gemm, EmptySumsScaleAndEmptyResultsDoNothing) {
  check_all_types(exec, {Op::adjoint, Op::none, 4, 3, 0, 2});
  check_all_types(exec, {Op::none, Op::none, 0, 3, 4, 2});
  check_all_types(exec, {Op::none, Op::none, 3, 0, 4, 2});
  check_all_types(exec, {Op::none, Op::none, 3, 3, 4, 0});
}

TEST_P(Gemm, TallOverlapsAndRotationsAreRightHoweverTheyAreShared) {
  const int threads_before = omp_get_max_threads();
  for (const int threads : {1, 6}) {
    omp_set_num_threads(threads);
    check_all_types(exec, {Op::adjoint, Op::none, 9, 7, 20011, 1});
    check_all_types(exec, {Op::adjoint, Op::none, 5, 6, 8209, 3});
    check_all_types(exec, {Op::none, Op::adjoint, 9, 7, 8209, 2, true});
    check_all_types(exec, {Op::none, Op::none, 3001, 11, 13, 2});
    check_all_types(exec, {Op::adjoint, Op::transpose, 83, 97, 71, 1});
  }
  omp_set_num_threads(threads_before);
  check_product<Complex<double>>(exec, {Op::none, Op::none, 8192, 56, 56, 2});
}

TEST_P(Gemm, Tf32KeepsTenBits) {
  check_product<float>(exec, {Op::adjoint, Op::none, 32, 32, 64, 2, false, Arithmetic::tf32});
  check_product<Complex<float>>(exec,
                                {Op::adjoint, Op::none, 8, 8, 8209, 3, false, Arithmetic::tf32});
  check_product<Complex<float>>(exec, {Op::none, Op::none, 64, 32, 32, 1, false, Arithmetic::tf32});
}

TEST_P(Gemm, ZeroBetaDoesNotReadTheResult) {
  const Index k = 262'144;
  const auto ones = to_device<3>(exec, std::vector<double>(4 * k, 1), {k, 2, 2});
  auto c = to_device<3>(exec, std::vector<double>(8, NAN), {2, 2, 2});
  gemm(exec, Op::adjoint, Op::none, 1, ones.view(), ones.view(), 0, c.view());
  EXPECT_EQ(to_host(c), std::vector<double>(8, k));
}

TEST_P(Gemm, WrongOperandsAreRefused) {
  Operand<double> a{exec, {4, 3, 1}, 1};
  Operand<double> b{exec, {3, 3, 2}, 2};
  Operand<double> c{exec, {4, 3, 3}, 3};
  const auto refusal = [&](BatchView<const double> left, BatchView<const double> right) {
    return test::refusal([&] { gemm(exec, Op::none, Op::none, 1, left, right, 0, c.view()); });
  };
  EXPECT_EQ(refusal(a.view(), a.view()), "gemm: a (4×3×1) does not match b (4×3×1)");
  EXPECT_EQ(refusal(a.view(), b.view()), "gemm: b (3×3×2) does not match c (4×3×3)");
  EXPECT_EQ(refusal(test::misplaced(a.view()), b.view()).substr(0, 13), "gemm: a is in");
}

}  // namespace
}  // namespace swell::linalg
