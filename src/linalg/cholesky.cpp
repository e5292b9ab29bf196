#include "linalg/cholesky.hpp"

#include "linalg/column_sweep.hpp"
#include "linalg/lower_triangle.hpp"
#include "linalg/vendor_dense.hpp"

namespace swell::linalg {
namespace detail {
namespace {

constexpr int lanes = 8;

/// Eliminates as for L D Lᴴ, which takes one barrier a column, and divides by √D at the end.
template <class T>
struct Cholesky {
  using Real = RealOf<T>;

  BatchView<T> matrices;
  int packed_columns;
  VectorView<int> status;

  SWELL_KERNEL void operator()(Team team) const {
    const Index b = team.index();
    const int n = static_cast<int>(matrices.extent(0));
    const LowerTriangle<T> a{matrices[b], team.scratch<T>(), packed_columns};
    a.load(team);
    const int breakdown = eliminate(team, a, n);
    if (team.is_leader()) status[b] = breakdown;
    for_each_squad<lanes>(team, 0, n, [&](int j, Squad<lanes> squad) {
      const T* column = a.column(j);
      const Real root = std::sqrt(real(column[j]));
      const Real factor = 1 / root;
      squad.for_each(j + 1, n, [&](int i) { matrices(i, j, b) = factor * column[i]; });
      if (squad.is_leader()) matrices(j, j, b) = T{root};
    });
  }

  SWELL_KERNEL static int eliminate(Team team, const LowerTriangle<T>& a, int n) {
    for (int k = 0; k < n; ++k) {
      const T* pivot_column = a.column(k);
      const Real pivot = real(pivot_column[k]);
      if (!(pivot > 0 && is_finite(pivot))) return team.sync(), k + 1;
      const Real inverse = reciprocal(pivot);
      for_each_squad<lanes>(team, k + 1, n, [&](int j, Squad<lanes> squad) {
        const T factor = -inverse * conj(pivot_column[j]);
        T* column = a.column(j);
        squad.share(j, n,
                    [&](int i) { column[i] = add_product(column[i], factor, pivot_column[i]); });
      });
    }
    return succeeded;
  }
};

/// Every case is L x = b or Lᴴ x = b for the columns or rows of b, conjugated or not.
template <class T>
struct Substitution {
  BatchView<const T> lower;
  BatchView<T> right_hand_sides;
  bool by_rows;
  bool conjugated;
  bool forward;

  SWELL_INLINE Index vectors() const { return right_hand_sides.extent(by_rows ? 0 : 1); }

  SWELL_KERNEL void operator()(Team team) const {
    using Lanes = typename ColumnSweep<T>::Lanes;
    const int n = static_cast<int>(lower.extent(0));
    const auto element = [&](int i, Index j, Index b) -> T& {
      return by_rows ? right_hand_sides(j, i, b) : right_hand_sides(i, j, b);
    };
    const auto convert = [&](T x) { return conjugated ? conj(x) : x; };
    // In both steps l is column k of L, with 1 / L(k, k) in l[k].
    const auto forward_step = [n](int k, const T* l, T* x, Lanes squad) {
      const T solved = x[k] * l[k];
      squad.for_each(k + 1, n, [&](int i) { x[i] = add_product(x[i], -solved, l[i]); });
      if (squad.is_leader()) x[k] = solved;
      squad.sync();
    };
    const auto backward_step = [n](int k, const T* l, T* x, Lanes squad) {
      const T known = squad.total(squad.fold(
          k + 1, n, T{}, [&](T sum, int i) { return add_product(sum, conj(l[i]), x[i]); }));
      if (squad.is_leader()) x[k] = (x[k] - known) * conj(l[k]);
      squad.sync();
    };
    const auto inverted = [](T pivot) { return reciprocal(pivot); };

    const ColumnSweep<T> sweep{team, lower, vectors()};
    sweep.for_each_element([&](T& x, int i, Index j, Index b) { x = convert(element(i, j, b)); });
    if (forward) {
      sweep.run(/*ascending=*/true, inverted, forward_step);
    } else {
      sweep.run(/*ascending=*/false, inverted, backward_step);
    }
    sweep.for_each_element([&](T x, int i, Index j, Index b) { element(i, j, b) = convert(x); });
  }
};

/// The vendors differ on non-finite input, which always ends up on the factor's diagonal.
template <class T>
struct DiagonalCheck {
  BatchView<const T> factors;
  VectorView<int> status;

  SWELL_KERNEL void operator()(Team team) const {
    const Index b = team.index();
    const int n = static_cast<int>(factors.extent(0));
    int breakdown = status[b] > 0 ? status[b] : n + 1;
    for (int k = team.rank(); k + 1 < breakdown; k += team.size()) {
      if (!is_finite(factors(k, k, b))) breakdown = k + 1;
    }
    breakdown = team.combine(breakdown, [](int x, int y) { return x < y ? x : y; });
    if (team.is_leader()) status[b] = breakdown > n ? succeeded : breakdown;
  }
};

// The size ranges are measured; see docs/linalg-dense.md. On the GPU they reach somewhat past
// where the vendor's kernels win, because loading those costs as much as many calls.
bool own_cholesky_is_faster(Index n) { return n <= (compiled_for_gpu ? 128 : 32); }

bool own_substitution_is_faster(Index n, Index vectors) {
  return compiled_for_gpu && n <= 192 && vectors <= 192;
}

}  // namespace
}  // namespace detail

template <class T>
void cholesky(const Executor& exec, BatchView<T> a, VectorView<int> status, Route route) {
  if (needs_twin(exec)) return gpu_twin<cholesky<T>>()(exec, a, status, route);
  const Index n = a.extent(0);
  const Index batch = a.extent(2);
  require_operand(__func__, exec, "a", a, {n, n, batch});
  require_operand(__func__, exec, "status", status, {batch});
  if (a.size() == 0) return exec.zero(status.data(), batch * sizeof(int));

  if (route == Route::vendor || (route == Route::fastest && !detail::own_cholesky_is_faster(n))) {
    vendor::cholesky(exec, a, status);
    return for_each_team(exec, {.teams = batch}, detail::DiagonalCheck<T>{a, status});
  }
  using Triangle = detail::LowerTriangle<T>;
  const int packed = Triangle::columns_that_fit(n, detail::scratch_limit(exec));
  constexpr int most_threads = 1024;
  for_each_team<most_threads>(exec,
                              {.teams = batch,
                               .threads = detail::team_threads(detail::lanes * n, most_threads),
                               .scratch_bytes = Triangle::bytes_for(packed)},
                              detail::Cholesky<T>{a, packed, status});
}

template <class T>
void solve_triangular(const Executor& exec, Side side, Op op, BatchView<const Like<T>> lower,
                      BatchView<T> b, Route route) {
  if (needs_twin(exec)) return gpu_twin<solve_triangular<T>>()(exec, side, op, lower, b, route);
  const bool right = side == Side::right;
  const Index n = b.extent(right ? 1 : 0);
  require_on_device(__func__, exec, "b", b);
  require_operand(__func__, exec, "lower", lower, {n, n, b.extent(2)});
  if (b.size() == 0) return;

  const detail::Substitution<T> kernel{.lower = lower,
                                       .right_hand_sides = b,
                                       .by_rows = right,
                                       .conjugated = right != (op == Op::transpose),
                                       .forward = right != (op == Op::none)};
  using Sweep = detail::ColumnSweep<T>;
  const bool own = route == Route::fastest ? detail::own_substitution_is_faster(n, kernel.vectors())
                                           : route == Route::own;
  if (!own || !Sweep::fits(exec, n)) {
    return vendor::solve_triangular<T>(exec, side, op, lower, b);
  }
  for_each_team(exec, Sweep::launch(n, kernel.vectors(), b.extent(2)), kernel);
}

#define SWELL_INSTANTIATE(T)                                                                  \
  template void cholesky(const Executor&, BatchView<T>, VectorView<int>, Route);              \
  template void solve_triangular(const Executor&, Side, Op, BatchView<const T>, BatchView<T>, \
                                 Route);
SWELL_FOR_EACH_DENSE_SCALAR(SWELL_INSTANTIATE)

}  // namespace swell::linalg
