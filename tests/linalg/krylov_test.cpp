#include "linalg/krylov.hpp"

#include "linalg/gemm.hpp"
#include "linalg/scaling.hpp"
#include "linalg/vector_ops.hpp"
#include "support/executors.hpp"
#include "support/operands.hpp"

namespace swell::linalg {
namespace {

using test::Exact;
using test::Operand;

SWELL_ON_BOTH_DEVICES(Krylov);

template <class T>
constexpr std::array solvers{cg<T>, bicgstab<T>, gmres<T>};

/// A x = b with a dense A, a random solution and the guess x = 0.
template <class T>
struct System {
  template <class Element>
  System(const Executor& exec, Index n, Element element)
      : a{exec, {n, n, 1}, 1}, solution{exec, {n, 1, 1}, 2}, b{exec, {n}}, x{exec, {n, 1, 1}, 3} {
    a.fill(element);
    x.fill([](Index /*i*/, Index /*j*/) { return 0.0; });
    apply = [this, exec](VectorView<const T> in, VectorView<T> out) {
      gemm(exec, Op::none, Op::none, 1, a.view()[0], in.template as_rank<2>(), 0,
           out.template as_rank<2>());
    };
    apply(solution.view()[0][0], b.view());
  }

  template <class Solver>
  KrylovResult solve(Solver solver, const KrylovOptions& options) {
    return solver(b.executor(), apply, b.view(), x.view()[0][0], options);
  }

  double error() {
    return x.fetch_error(
        x.tabulate([&](Index i, Index /*j*/, Index /*m*/) { return solution(i); }));
  }

  Operand<T> a, solution;
  Array<T> b;
  Operand<T> x;
  LinearOperator<T> apply;
};

auto tridiagonal(Exact below, Exact diagonal, Exact above) {
  return [=](Index i, Index j) {
    if (i == j) return diagonal;
    return std::abs(i - j) > 1 ? Exact{} : (i > j ? below : above);
  };
}

template <class T>
void check_solvers(const Executor& exec) {
  const KrylovOptions options{.tolerance = 50 * test::epsilon_of<T>, .restart = 7};
  for (const Index n : {0, 1, 2, 64}) {
    for (const auto solver : solvers<T>) {
      const Exact below = solver == cg<T> ? Exact{-1, -0.3} : Exact{-0.5, 0.4};
      System<T> system{exec, n, tridiagonal(below, 2.5, {-1, 0.3})};
      const KrylovResult result = system.solve(solver, options);
      EXPECT_TRUE(result.converged);
      EXPECT_LE(result.residual, options.tolerance);
      // The condition number is below 12 and the solution is shorter than 8.
      EXPECT_LE(system.error(), 100 * options.tolerance);
      EXPECT_EQ(system.solve(solver, options).iterations, 0) << "x is the starting guess";
    }
  }
}

TEST_P(Krylov, SolversRecoverAKnownSolution) {
  check_solvers<float>(exec);
  check_solvers<double>(exec);
  check_solvers<Complex<float>>(exec);
  check_solvers<Complex<double>>(exec);
}

TEST_P(Krylov, IterationsEqualTheNumberOfDistinctEigenvalues) {
  for (const auto solver : solvers<Complex<double>>) {
    System<Complex<double>> system{exec, 40,
                                   [](Index i, Index j) { return Exact(i == j ? 1 + i % 5 : 0); }};
    EXPECT_EQ(system.solve(solver, {.tolerance = 1e-10}).iterations, 5);
  }
}

TEST_P(Krylov, SkewMatrixStallsBicgstabButNotGmres) {
  System<double> system{exec, 2, tridiagonal(-1, 0, 1)};
  system.b = to_device(exec, std::vector<double>{1, 0});
  EXPECT_FALSE(system.solve(bicgstab<double>, {.max_iterations = 20}).converged);
  EXPECT_EQ(system.solve(gmres<double>, {}).iterations, 2);
  EXPECT_LE(system.x.fetch_error({0, 1}), 1e-15);
}

TEST_P(Krylov, UnreachableTolerancesEndAtTheIterationLimit) {
  for (const auto solver : solvers<float>) {
    System<float> system{exec, 64, tridiagonal(-1, 2.5, -1)};
    system.b = to_device(exec, std::vector<float>(64, 0.1F));
    const KrylovResult result = system.solve(solver, {.tolerance = 1e-30, .max_iterations = 150});
    EXPECT_FALSE(result.converged);
    EXPECT_EQ(result.iterations, 150);
    EXPECT_LT(result.residual, 1e-5);
  }
}

TEST_P(Krylov, SingularSystemsDoNotConverge) {
  for (const auto solver : {bicgstab<double>, gmres<double>}) {
    System<double> system{exec, 3, tridiagonal(0, 0, 0)};
    system.b = to_device(exec, std::vector<double>{1, 2, 3});
    const KrylovResult result = system.solve(solver, {.max_iterations = 10});
    EXPECT_FALSE(result.converged);
    EXPECT_DOUBLE_EQ(result.residual, 1);
  }
}

TEST_P(Krylov, BadInputThrows) {
  System<double> negative{exec, 8, tridiagonal(1, -3, 1)};
  EXPECT_THROW(negative.solve(cg<double>, {}), NumericalError);
  for (const auto solver : solvers<double>) {
    System<double> system{exec, 8, tridiagonal(-1, 3, -1)};
    EXPECT_THROW(system.solve(solver, {.tolerance = NAN}), ArgumentError);
    EXPECT_THROW(system.solve(solver, {.restart = 0}), ArgumentError);
    system.a.fill(tridiagonal(-1, NAN, -1));
    EXPECT_THROW(system.solve(solver, {}), NumericalError);
    scale(exec, system.b.view(), INFINITY);
    EXPECT_THROW(system.solve(solver, {}), NumericalError);
    system.b = Array<double>{exec, {7}};
    EXPECT_THROW(system.solve(solver, {}), ArgumentError);
  }
}

}  // namespace
}  // namespace swell::linalg
