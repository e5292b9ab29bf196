#include "linalg/householder.hpp"

#include "linalg/column_sweep.hpp"
#include "linalg/lower_triangle.hpp"

namespace swell::linalg::detail {
namespace {

constexpr int lanes = 8;

/// One matrix's reduction. Step k replaces the rows and columns after k by those of Hᴴ A H.
template <class T>
struct Reducer {
  using Real = RealOf<T>;

  Team team;
  int n;
  LowerTriangle<T> a;
  T* v;
  T* w;

  /// Chooses H so that Hᴴ x = β e₁ with β real, for the part x of column k below the diagonal:
  ///   v = x − β e₁,  τ = −1 / (β v₁*).
  /// Returns β, and leaves τ in the unused v[k].
  SWELL_KERNEL Real choose_reflector(Warp warp, int k) const {
    const T* x = a.column(k);
    const T alpha = x[k + 1];
    const Real length = warp.sum<Real>(k + 1, n, [&](int i) { return abs2(v[i] = x[i]); });
    const bool negligible = length < square(square(Real{epsilon<Real>}));
    const Real beta = -std::copysign(std::sqrt(length), real(alpha));
    if (warp.is_leader()) {
      const T head = alpha - T{beta};
      v[k + 1] = head;
      v[k] = negligible ? T{} : quick_reciprocal(-beta) * quick_reciprocal(conj(head));
    }
    return beta;
  }

  /// w ← τ A v
  SWELL_KERNEL void multiply(int k, T tau) const {
    for_each_squad<lanes>(team, k + 1, n, [&](int i, Squad<lanes> squad) {
      const int packed = std::clamp(a.first_packed(), k + 1, i);
      T sum = squad.fold(k + 1, packed, T{},
                         [&](T s, int j) { return add_product(s, a.in_matrix(j)[i], v[j]); });
      sum = squad.fold(packed, i, sum,
                       [&](T s, int j) { return add_product(s, a.in_scratch(j)[i], v[j]); });
      a.with_column(i, [&](const T* column) {
        sum = squad.fold(i, n, sum,
                         [&](T s, int j) { return add_product(s, conj(column[j]), v[j]); });
      });
      sum = squad.total(sum);
      if (squad.is_leader()) w[i] = tau * sum;
    });
  }

  /// w ← w − ½ τ* (vᴴ w) v, after which Hᴴ A H = A − v wᴴ − w vᴴ.
  SWELL_KERNEL void complete(Warp warp, int k, T tau) const {
    const Real overlap =
        warp.sum<Real>(k + 1, n, [&](int i) { return real(conj(tau * v[i]) * w[i]); });
    warp.for_each(k + 1, n, [&](int i) { w[i] -= overlap / 2 * v[i]; });
  }

  SWELL_KERNEL void update(int k) const {
    for_each_squad<lanes>(team, k + 1, n, [&](int j, Squad<lanes> squad) {
      const T v_j = -conj(v[j]);
      const T w_j = -conj(w[j]);
      const auto updated = [&](T element, int i) {
        return add_product(add_product(element, v[i], w_j), w[i], v_j);
      };
      a.with_column(j, [&](T* column) {
        squad.share(j, n, [&](int i) { column[i] = updated(column[i], i); });
      });
    });
  }
};

template <class T>
struct Tridiagonalisation {
  using Real = RealOf<T>;

  BatchView<T> matrices;
  int packed_columns;
  MatrixView<Real> diagonal;
  MatrixView<Real> off_diagonal;

  SWELL_KERNEL void operator()(Team team) const {
    const Index b = team.index();
    const int n = static_cast<int>(matrices.extent(0));
    T* const scratch = team.scratch<T>();
    const LowerTriangle<T> a{matrices[b], scratch + 2 * n, packed_columns};
    const Reducer<T> reducer{team, n, a, scratch, scratch + n};

    const Real scale = unit_scale(a.load(team));
    const Real unscale = 1 / scale;
    for_each_squad<lanes>(team, 0, n, [&](int j, Squad<lanes> squad) {
      squad.share(j, n, [&](int i) { a.column(j)[i] *= scale; });
    });
    for (int k = 0; k + 1 < n; ++k) {
      on_first_warp(team, [&](Warp warp) {
        const Real beta = reducer.choose_reflector(warp, k);
        if (!warp.is_leader()) return;
        diagonal(k, b) = unscale * real(a.column(k)[k]);
        off_diagonal(k, b) = unscale * beta;
      });
      const T tau_k = reducer.v[k];
      for (int i = k + team.rank(); i < n; i += team.size()) matrices(i, k, b) = reducer.v[i];
      reducer.multiply(k, tau_k);
      on_first_warp(team, [&](Warp warp) { reducer.complete(warp, k, tau_k); });
      reducer.update(k);
    }
    if (!team.is_leader()) return;
    diagonal(n - 1, b) = unscale * real(a.column(n - 1)[n - 1]);
    matrices(n - 1, n - 1, b) = T{};
  }
};

template <class T>
struct BackTransformation {
  BatchView<const T> reflectors;
  BatchView<const RealOf<T>> z;
  BatchView<T> result;

  SWELL_KERNEL void operator()(Team team) const {
    const int n = static_cast<int>(z.extent(0));
    const auto reflect = [n](int k, const T* v, T* x, typename ColumnSweep<T>::Lanes squad) {
      const T overlap = squad.total(squad.fold(
          k + 1, n, T{}, [&](T sum, int i) { return add_product(sum, conj(v[i]), x[i]); }));
      const T share = -(v[k] * overlap);
      squad.for_each(k + 1, n, [&](int i) { x[i] = add_product(x[i], share, v[i]); });
    };
    const ColumnSweep<T> sweep{team, reflectors, z.extent(1)};
    sweep.for_each_element([&](T& x, int i, Index j, Index b) { x = T{z(i, j, b)}; });
    sweep.run(/*ascending=*/false, [](T tau) { return tau; }, reflect);
    sweep.for_each_element([&](T x, int i, Index j, Index b) { result(i, j, b) = x; });
  }
};

}  // namespace

template <class T>
bool can_reduce(const Executor& exec, Index n) {
  return ColumnSweep<T>::fits(exec, n);
}

template <class T>
Reduction<T> reduce_to_tridiagonal(const Executor& exec, BatchView<T> a) {
  const Index n = a.extent(0);
  const Index batch = a.extent(2);
  Reduction<T> result{{exec, {n, batch}}, {exec, {n, batch}}, a};
  const std::size_t vector_bytes = 2 * n * sizeof(T);
  const int packed = LowerTriangle<T>::columns_that_fit(n, scratch_limit(exec) - vector_bytes);
  constexpr int most_threads = 1024;
  for_each_team<most_threads>(
      exec,
      {.teams = batch,
       .threads = team_threads(lanes * n, most_threads),
       .scratch_bytes = vector_bytes + LowerTriangle<T>::bytes_for(packed)},
      Tridiagonalisation<T>{a, packed, result.diagonal.view(), result.off_diagonal.view()});
  return result;
}

template <class T>
void transform_back(const Executor& exec, const Reduction<T>& reduction,
                    BatchView<const RealOf<T>> z, BatchView<T> x) {
  for_each_team(exec, ColumnSweep<T>::launch(x.extent(0), x.extent(1), x.extent(2)),
                BackTransformation<T>{reduction.reflectors, z, x});
}

#define SWELL_INSTANTIATE(T)                                                                     \
  template bool can_reduce<T>(const Executor&, Index);                                           \
  template Reduction<T> reduce_to_tridiagonal(const Executor&, BatchView<T>);                    \
  template void transform_back(const Executor&, const Reduction<T>&, BatchView<const RealOf<T>>, \
                               BatchView<T>);
SWELL_FOR_EACH_DENSE_SCALAR(SWELL_INSTANTIATE)

}  // namespace swell::linalg::detail
