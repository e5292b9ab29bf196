#include "linalg/eigensolver.hpp"

#include "core/parallel.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/householder.hpp"
#include "linalg/scalar_math.hpp"
#include "linalg/vendor_dense.hpp"

namespace swell::linalg {
namespace detail {

template <class T>
struct Eigenproblem {
  BatchView<T> a;
  /// Only in a generalised problem.
  BatchView<T> s;
  MatrixView<RealOf<T>> values;
  BatchView<T> vectors;
  VectorView<int> status;
  Route route;

  Index n() const { return a.extent(0); }
  Index m() const { return values.extent(0); }
  Index batch() const { return a.extent(2); }
};

/// The size ranges are measured; see docs/linalg-dense.md.
template <class T>
static bool own_solver_is_faster(const Eigenproblem<T>& p) {
  // Threads that each give LAPACK a small matrix queue for OpenBLAS's work buffers.
  if (!compiled_for_gpu) return p.n() <= (2 * p.m() <= p.n() ? 64 : 48);
  // We give a matrix one multiprocessor, and cuSOLVER can give it the whole GPU.
  return p.n() <= (p.batch() == 1 ? 192 : p.batch() < 4 ? 256 : 384);
}

/// Householder reduction, bisection and inverse iteration.
template <class T>
void solve_by_bisection(const Executor& exec, const Eigenproblem<T>& p) {
  using Real = RealOf<T>;
  // The reduction's own error.
  const Tolerance tolerance{.of_norm = epsilon<Real> / 2};
  const Reduction<T> reduction = reduce_to_tridiagonal(exec, p.a);
  bisect(exec, reduction.tridiagonal(), 0, p.values, p.status, tolerance);
  Array<Real, 3> z{exec, p.vectors.extents()};
  inverse_iteration(exec, reduction.tridiagonal(), p.values, z.view(), p.status, tolerance);
  transform_back<T>(exec, reduction, z.view(), p.vectors);
}

/// The vendor's solver gets a packed copy, with nothing non-finite in it to stall on.
template <class T>
void solve_by_vendor(const Executor& exec, const Eigenproblem<T>& p) {
  Array<T, 3> packed_array{exec, p.a.extents()};
  Array<RealOf<T>, 2> spectrum_array{exec, {p.n(), p.batch()}};
  auto spoilt_array = Array<int>::zeros(exec, p.status.extents());
  const auto packed = packed_array.view();
  const auto spectrum = spectrum_array.view();
  const auto spoilt = spoilt_array.view();
  parallel_for(exec, p.a.extents(), [=] SWELL_KERNEL(Index i, Index j, Index b) {
    const T element = i > j ? p.a(i, j, b) : T{i == j ? real(p.a(i, j, b)) : 0};
    packed(i, j, b) = is_finite(element) ? element : T{};
    if (!is_finite(element)) spoilt[b] = 1;
  });
  vendor::diagonalise(exec, packed, spectrum, p.status);
  // cuSOLVER's batched solver leaves nearly equal eigenvalues out of order.
  Array<Index, 2> place_array{exec, spectrum.extents()};
  const auto place = place_array.view();
  parallel_for(exec, place.extents(), [=] SWELL_KERNEL(Index j, Index b) {
    const auto value = spectrum(j, b);
    Index before = 0;
    for (Index k = 0; k < place.extent(0); ++k) {
      before += spectrum(k, b) < value || (spectrum(k, b) == value && k < j) ? 1 : 0;
    }
    place(j, b) = before;
    if (before < p.values.extent(0)) p.values(before, b) = value;
    if (j == 0 && p.status[b] != 0) p.status[b] = not_converged;
    if (j == 0 && spoilt[b] != 0) p.status[b] = not_finite;
  });
  parallel_for(exec, packed.extents(), [=] SWELL_KERNEL(Index i, Index j, Index b) {
    if (place(j, b) < p.values.extent(0)) p.vectors(i, place(j, b), b) = packed(i, j, b);
  });
}

template <class T>
void solve_standard(const Executor& exec, const Eigenproblem<T>& p) {
  if (needs_twin(exec)) return gpu_twin<solve_standard<T>>()(exec, p);
  const bool own = p.route == Route::fastest ? own_solver_is_faster(p) : p.route == Route::own;
  if (own && can_reduce<T>(exec, p.n())) return solve_by_bisection(exec, p);
  solve_by_vendor(exec, p);
}

/// With s = L Lᴴ, the vectors y = Lᴴ x solve L⁻¹ a L⁻ᴴ y = λ y.
template <class T>
void solve_generalised(const Executor& exec, const Eigenproblem<T>& p) {
  if (needs_twin(exec)) return gpu_twin<solve_generalised<T>>()(exec, p);
  Array<int> breakdown_array{exec, {p.batch()}};
  const auto breakdown = breakdown_array.view();
  cholesky(exec, p.s, breakdown, p.route);
  parallel_for(exec, p.a.extents(), [=] SWELL_KERNEL(Index i, Index j, Index b) {
    if (i < j) p.a(i, j, b) = conj(p.a(j, i, b));
    if (i == j) p.a(i, j, b) = T{real(p.a(i, j, b))};
  });
  solve_triangular<T>(exec, Side::left, Op::none, p.s, p.a, p.route);
  solve_triangular<T>(exec, Side::right, Op::adjoint, p.s, p.a, p.route);
  solve_standard(exec, p);
  solve_triangular<T>(exec, Side::left, Op::adjoint, p.s, p.vectors, p.route);
  parallel_for(exec, p.batch(), [=] SWELL_KERNEL(Index b) {
    if (breakdown[b] != succeeded) p.status[b] = breakdown[b];
  });
}

/// Checks the arguments, and returns whether there is anything to compute.
template <class T>
bool prepare(const Executor& exec, const Eigenproblem<T>& p) {
  const char* const function = "lowest_eigenpairs";
  require_operand(function, exec, "a", p.a, {p.n(), p.n(), p.batch()});
  require_operand(function, exec, "values", p.values, {p.m(), p.batch()});
  require_operand(function, exec, "vectors", p.vectors, {p.n(), p.m(), p.batch()});
  require_operand(function, exec, "status", p.status, {p.batch()});
  require(function, p.m() <= p.n(), "a matrix of order n has only n eigenpairs");
  if (p.vectors.size() == 0) {
    exec.zero(p.status.data(), p.batch() * sizeof(int));
    return false;
  }
  require(function, p.vectors.data() != p.a.data() && p.vectors.data() != p.s.data(),
          "vectors must not overlap the matrices");
  return true;
}

}  // namespace detail

template <class T>
void lowest_eigenpairs(const Executor& exec, BatchView<T> a, MatrixView<RealOf<T>> values,
                       BatchView<T> vectors, VectorView<int> status, Route route) {
  const detail::Eigenproblem<T> problem{a, {}, values, vectors, status, route};
  if (detail::prepare(exec, problem)) detail::solve_standard(exec, problem);
}

template <class T>
void lowest_eigenpairs(const Executor& exec, BatchView<T> a, BatchView<T> s,
                       MatrixView<RealOf<T>> values, BatchView<T> vectors, VectorView<int> status,
                       Route route) {
  const detail::Eigenproblem<T> problem{a, s, values, vectors, status, route};
  require_operand(__func__, exec, "s", s, a.extents());
  if (detail::prepare(exec, problem)) detail::solve_generalised(exec, problem);
}

#define SWELL_INSTANTIATE(T)                                                                \
  template void detail::solve_standard(const Executor&, const detail::Eigenproblem<T>&);    \
  template void detail::solve_generalised(const Executor&, const detail::Eigenproblem<T>&); \
  template void lowest_eigenpairs(const Executor&, BatchView<T>, MatrixView<RealOf<T>>,     \
                                  BatchView<T>, VectorView<int>, Route);                    \
  template void lowest_eigenpairs(const Executor&, BatchView<T>, BatchView<T>,              \
                                  MatrixView<RealOf<T>>, BatchView<T>, VectorView<int>, Route);
SWELL_FOR_EACH_DENSE_SCALAR(SWELL_INSTANTIATE)

}  // namespace swell::linalg
