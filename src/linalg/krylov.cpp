#include "linalg/krylov.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "linalg/scaling.hpp"
#include "linalg/vector_ops.hpp"

namespace swell::linalg {
namespace {

template <class Scalar>
double magnitude(Scalar z) {
  return std::hypot(real(z), imag(z));
}

template <class Scalar>
Scalar quotient(Scalar a, Scalar b) {
  const double size = magnitude(b);
  return (a / size) * conj(b / size);
}

/// A solve in progress.
template <class T>
struct Solve {
  const char* name;
  const Executor& exec;
  const LinearOperator<T>& apply;
  VectorView<T> x;
  /// b − A x when a cycle starts, and then the cycle's to overwrite.
  VectorView<T> r;
  KrylovOptions options;
  double target = 0;
  double residual = 0;
  int iterations = 0;

  bool unfinished() const { return residual > target && iterations < options.max_iterations; }

  template <class Scalar>
  Scalar finite(Scalar value) const {
    if (std::isfinite(magnitude(value))) return value;
    throw NumericalError{std::string{name} + ": a value is not finite at iteration " +
                         std::to_string(iterations) + "; check b, x and the operator"};
  }

  /// r ← α v + β r, keeping track of its norm.
  void update_residual(Wide<T> alpha, VectorView<const T> v, Wide<T> beta) {
    Array<double> squared{exec, {1}};
    axpby_squared_norm(exec, alpha, v, beta, r, squared.view());
    residual = std::sqrt(finite(to_host(squared)[0]));
  }
};

/// Runs cycles of a method until the true residual is small. A cycle ends when its recurrence
/// reports convergence, breaks down or is full, so rounding cannot pass for convergence.
template <class T, class Cycle>
KrylovResult solve_in_cycles(const char* name, const Executor& exec, const LinearOperator<T>& apply,
                             VectorView<const T> b, VectorView<T> x, const KrylovOptions& options,
                             Cycle cycle) {
  require(name, static_cast<bool>(apply), "the operator is empty");
  require(name, options.tolerance >= 0, "the tolerance must not be negative or NaN");
  require(name, options.max_iterations >= 0, "max_iterations must not be negative");
  require(name, options.restart > 0, "restart must be positive");
  require_on_device(name, exec, "b", b);
  require_operand(name, exec, "x", x, b.extents());

  Array<T> r = Array<T>::copy_of(exec, b);
  Solve<T> solve{name, exec, apply, x, r.view(), options};
  const double b_norm = solve.finite(norm(exec, b));
  if (b_norm == 0) {
    exec.zero(x.data(), r.bytes());
    return {.converged = true};
  }
  const auto recompute_residual = [&] {
    apply(x, solve.r);
    solve.update_residual(1, b, -1);
  };
  solve.target = options.tolerance * b_norm;
  solve.residual = b_norm;
  if (solve.finite(norm(exec, x)) > 0) recompute_residual();
  while (solve.unfinished()) {
    cycle(solve);
    recompute_residual();
  }
  return {solve.residual <= solve.target, solve.iterations, solve.residual / b_norm};
}

/// Hestenes and Stiefel, J. Res. Natl. Bur. Stand. 49, 409 (1952).
template <class T>
void cg_cycle(Solve<T>& solve) {
  const Executor& exec = solve.exec;
  Array<T> p = Array<T>::copy_of(exec, solve.r);
  Array<T> a_p{exec, p.extents()};
  // Below this the recurrence no longer follows the true residual, and would underflow.
  const double floor = solve.residual * std::numeric_limits<RealOf<T>>::epsilon();
  while (solve.unfinished() && solve.residual > floor) {
    ++solve.iterations;
    solve.apply(p.view(), a_p.view());
    const double curvature = real(solve.finite(dot(exec, p.view(), a_p.view())));
    if (curvature <= 0) throw NumericalError{"cg: the operator is not positive definite"};
    const double rho = square(solve.residual);
    axpy(exec, rho / curvature, p.view(), solve.x);
    solve.update_residual(-rho / curvature, a_p.view(), 1);
    axpby(exec, 1, solve.r, square(solve.residual) / rho, p.view());
  }
}

/// Van der Vorst, SIAM J. Sci. Stat. Comput. 13, 631 (1992).
template <class T>
void bicgstab_cycle(Solve<T>& solve) {
  using Scalar = Wide<T>;
  const Executor& exec = solve.exec;
  const Array<T> shadow = Array<T>::copy_of(exec, solve.r);
  Array<T> p = shadow.copy();
  Array<T> v{exec, p.extents()};
  Array<T> t{exec, p.extents()};
  Array<Scalar> sums{exec, {2}};
  const double floor = solve.residual * std::numeric_limits<RealOf<T>>::epsilon();
  Scalar rho = square(solve.residual);
  while (solve.unfinished() && solve.residual > floor) {
    ++solve.iterations;
    solve.apply(p.view(), v.view());
    const Scalar sigma = solve.finite(dot(exec, shadow.view(), v.view()));
    if (sigma == Scalar{}) return;
    const Scalar alpha = quotient(rho, sigma);
    axpy(exec, alpha, p.view(), solve.x);
    solve.update_residual(-alpha, v.view(), 1);
    if (solve.residual <= solve.target) return;

    solve.apply(solve.r, t.view());
    dot(exec, t.view(), solve.r, sums.view().slice(0, 0, 1));
    dot(exec, t.view(), t.view(), sums.view().slice(0, 1, 1));
    const std::vector<Scalar> t_dot = to_host(sums);
    if (solve.finite(t_dot[0]) == Scalar{}) return;
    const Scalar omega = t_dot[0] / real(solve.finite(t_dot[1]));
    axpy(exec, omega, solve.r, solve.x);
    solve.update_residual(-omega, t.view(), 1);

    const Scalar rho_before = std::exchange(rho, solve.finite(dot(exec, shadow.view(), solve.r)));
    if (rho == Scalar{}) return;
    axpy(exec, -omega, v.view(), p.view());
    axpby(exec, 1, solve.r, quotient(rho, rho_before) * quotient(alpha, omega), p.view());
  }
}

/// min_y |β e₁ − H y| for a Hessenberg H that grows by columns, by Givens rotations.
template <class Scalar>
class HessenbergLeastSquares {
 public:
  explicit HessenbergLeastSquares(double beta) : rhs_{Scalar(beta)} {}

  Index columns() const { return static_cast<Index>(triangle_.size()); }
  double residual() const { return magnitude(rhs_.back()); }

  /// Refuses a column that depends on the earlier ones to within `epsilon`.
  bool add_column(std::vector<Scalar> h, double epsilon) {
    const Index j = columns();
    double length = 0;
    for (const Scalar element : h) length = std::hypot(length, magnitude(element));
    for (Index i = 0; i < j; ++i) rotations_[i].apply(h[i], h[i + 1]);
    const double diagonal = std::hypot(magnitude(h[j]), magnitude(h[j + 1]));
    if (diagonal <= epsilon * length) return false;
    rotations_.push_back({h[j] / diagonal, h[j + 1] / diagonal});
    h[j] = diagonal;
    triangle_.push_back(std::move(h));
    rhs_.push_back(Scalar{});
    rotations_[j].apply(rhs_[j], rhs_[j + 1]);
    return true;
  }

  std::vector<Scalar> solution() const {
    std::vector<Scalar> y(rhs_.begin(), rhs_.end() - 1);
    for (Index j = columns() - 1; j >= 0; --j) {
      y[j] = y[j] / real(triangle_[j][j]);
      for (Index i = 0; i < j; ++i) y[i] -= triangle_[j][i] * y[j];
    }
    return y;
  }

 private:
  struct Rotation {
    Scalar c, s;
    void apply(Scalar& upper, Scalar& lower) const {
      const Scalar rotated = conj(c) * upper + conj(s) * lower;
      lower = c * lower - s * upper;
      upper = rotated;
    }
  };

  std::vector<Scalar> rhs_;
  std::vector<Rotation> rotations_;
  std::vector<std::vector<Scalar>> triangle_;
};

/// Makes the last column orthogonal to the others by classical Gram-Schmidt, twice, which waits
/// for the device only once. Returns its components along them, and then the length that is left.
template <class T>
std::vector<Wide<T>> orthogonalize_last(const Solve<T>& solve, MatrixView<T> basis) {
  const Index j = basis.extent(1) - 1;
  const auto earlier = basis.slice(1, 0, j);
  const auto last = basis.slice(1, j, 1);
  Array<Wide<T>> sums{solve.exec, {2 * j + 1}};
  for (Index pass = 0; pass < 2; ++pass) {
    const auto components = sums.view().slice(0, pass * j, j).reshaped(j, 1);
    multi_dot(solve.exec, earlier, last, components);
    multi_axpy(solve.exec, components, earlier, last, -1);
  }
  dot(solve.exec, last, last, sums.view().slice(0, 2 * j, 1));
  std::vector<Wide<T>> h = to_host(sums);
  for (Index i = 0; i < j; ++i) h[i] += h[j + i];
  h[j] = std::sqrt(real(solve.finite(h[2 * j])));
  h.resize(j + 1);
  return h;
}

/// Saad and Schultz, SIAM J. Sci. Stat. Comput. 7, 856 (1986).
template <class T>
void gmres_cycle(Solve<T>& solve) {
  const Executor& exec = solve.exec;
  constexpr double epsilon = std::numeric_limits<RealOf<T>>::epsilon();
  const Index n = solve.x.size();
  const Index steps =
      std::min<Index>({solve.options.restart, solve.options.max_iterations - solve.iterations, n});
  Array<T, 2> storage{exec, {n, steps + 1}};
  const auto basis = storage.view();
  convert(exec, solve.r, basis[0]);
  HessenbergLeastSquares<Wide<T>> projected{solve.residual};
  double length = solve.residual;
  for (Index j = 0; j < steps && solve.unfinished(); ++j) {
    ++solve.iterations;
    scale(exec, basis[j], 1 / length);
    solve.apply(basis[j], basis[j + 1]);
    const auto column = orthogonalize_last(solve, basis.slice(1, 0, j + 2));
    length = real(column.back());
    if (!projected.add_column(column, epsilon)) break;
    solve.residual = projected.residual();
  }
  const Index used = projected.columns();
  const auto y = to_device<2>(exec, projected.solution(), {used, 1});
  multi_axpy(exec, y.view(), basis.slice(1, 0, used), solve.x.reshaped(n, 1));
}

}  // namespace

template <class T>
KrylovResult cg(const Executor& exec, const Like<LinearOperator<T>>& apply,
                VectorView<const Like<T>> b, VectorView<T> x, const KrylovOptions& options) {
  return solve_in_cycles<T>("cg", exec, apply, b, x, options, cg_cycle<T>);
}

template <class T>
KrylovResult bicgstab(const Executor& exec, const Like<LinearOperator<T>>& apply,
                      VectorView<const Like<T>> b, VectorView<T> x, const KrylovOptions& options) {
  return solve_in_cycles<T>("bicgstab", exec, apply, b, x, options, bicgstab_cycle<T>);
}

template <class T>
KrylovResult gmres(const Executor& exec, const Like<LinearOperator<T>>& apply,
                   VectorView<const Like<T>> b, VectorView<T> x, const KrylovOptions& options) {
  return solve_in_cycles<T>("gmres", exec, apply, b, x, options, gmres_cycle<T>);
}

template <class T>
using Solver = KrylovResult(const Executor&, const LinearOperator<T>&, VectorView<const T>,
                            VectorView<T>, const KrylovOptions&);
#define SWELL_INSTANTIATE(T)      \
  template Solver<T> cg<T>;       \
  template Solver<T> bicgstab<T>; \
  template Solver<T> gmres<T>;
SWELL_INSTANTIATE(float)
SWELL_INSTANTIATE(double)
SWELL_INSTANTIATE(Complex<float>)
SWELL_INSTANTIATE(Complex<double>)

}  // namespace swell::linalg
