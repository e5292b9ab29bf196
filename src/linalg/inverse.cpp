// Gauss-Jordan elimination in place, panel by panel, with 2n³ operations like getrf and getri.
//
// Rows are never exchanged. Step k takes its pivot from the largest element of column k among the
// rows not yet used, p_k, and stores in column k what the step does to the unit vector e_{p_k}.
// The result X holds the inverse in another order: A⁻¹(k, p_j) = X(p_k, j).
#include "linalg/inverse.hpp"

#include "linalg/gemm.hpp"
#include "linalg/register_inverse.hpp"
#include "linalg/squad.hpp"

namespace swell::linalg {
namespace detail {
namespace {

constexpr int panel_width = 32;

template <class Real>
struct Candidate {
  Real size;
  int row;

  /// The larger, or else the first.
  SWELL_KERNEL static Candidate better(Candidate x, Candidate y) {
    return x.size > y.size || (x.size == y.size && x.row < y.row) ? x : y;
  }
};

/// Eliminates within the columns first, …, first + width − 1, which gives the panel P. The same
/// steps on the whole matrix are then X ← X′ + P R, where R is the pivot rows of X, with the unit
/// matrix in the panel's columns, and X′ is X without those rows and columns.
template <class T>
struct PanelElimination {
  using Real = RealOf<T>;

  /// X, which becomes X′.
  BatchView<T> matrices;
  /// P and R; without R, only P is made.
  BatchView<T> panels;
  BatchView<T> rows;
  MatrixView<int> pivot_rows;
  /// 1 for the rows that have given a pivot.
  MatrixView<int> used;
  VectorView<int> status;
  bool in_scratch;
  int first = 0;

  SWELL_KERNEL void operator()(Team team) const {
    const Index b = team.index();
    const int n = static_cast<int>(panels.extent(0));
    const int width = static_cast<int>(panels.extent(1));
    T* const pivot_row = team.scratch<T>();
    T* const panel = in_scratch ? pivot_row + panel_width : panels[b].data();
    if (first == 0) {
      if (team.is_leader()) status[b] = succeeded;
      team.for_each(n, [&](int i) { used(i, b) = 0; });
    }
    for_each_squad<32>(team, 0, width, [&](int j, Warp warp) {
      warp.share(0, n, [&](int i) { panel[i + j * n] = matrices(i, first + j, b); });
    });
    for (int k = 0; k < width; ++k) {
      on_first_warp(team, [&](Warp warp) { choose_pivot(warp, b, k, panel, pivot_row); });
      eliminate(team, k, pivot_rows(first + k, b), panel, pivot_row);
    }
    if (in_scratch) team.for_each(n * width, [&](int i) { panels[b].data()[i] = panel[i]; });
    if (rows.size() > 0) split_off_rows(team, b);
  }

  /// Leaves the pivot's row of the panel, divided by the pivot, in `pivot_row`.
  SWELL_KERNEL void choose_pivot(Warp warp, Index b, int k, const T* panel, T* pivot_row) const {
    using Best = Candidate<Real>;
    const int n = static_cast<int>(panels.extent(0));
    const Best own = warp.fold(0, n, Best{-1, n}, [&](Best best, int i) {
      return Best::better(best, {used(i, b) == 0 ? magnitude(panel[i + k * n]) : -1, i});
    });
    const int p = warp.combine(own, [](Best x, Best y) { return Best::better(x, y); }).row;
    const T pivot = panel[p + k * n];
    const T inverse = reciprocal(pivot);
    warp.for_each(0, static_cast<int>(panels.extent(1)),
                  [&](int j) { pivot_row[j] = j == k ? inverse : inverse * panel[p + j * n]; });
    if (!warp.is_leader()) return;
    used(p, b) = 1;
    pivot_rows(first + k, b) = p;
    const int outcome = pivot_status(pivot, first + k);
    if (outcome != succeeded && status[b] == succeeded) status[b] = outcome;
  }

  SWELL_KERNEL void eliminate(Team team, int k, int p, T* panel, const T* pivot_row) const {
    const int n = static_cast<int>(panels.extent(0));
    T* const factors = panel + k * n;
    for_each_squad<32>(team, 0, static_cast<int>(panels.extent(1)), [&](int j, Warp warp) {
      if (j == k) return;
      T* const column = panel + j * n;
      const T element = -pivot_row[j];
      warp.for_each(0, n, [&](int i) { column[i] = add_product(column[i], factors[i], element); });
      if (warp.is_leader()) column[p] = -element;
    });
    const T inverse = pivot_row[k];
    team.for_each(n, [&](int i) { factors[i] = i == p ? inverse : -(factors[i] * inverse); });
  }

  SWELL_KERNEL void split_off_rows(Team team, Index b) const {
    const int n = static_cast<int>(panels.extent(0));
    const int width = static_cast<int>(panels.extent(1));
    for_each_squad<32>(team, 0, n, [&](int j, Warp warp) {
      if (j >= first && j < first + width) {
        warp.share(0, n, [&](int i) { matrices(i, j, b) = T{}; });
        warp.share(0, width, [&](int k) { rows(k, j, b) = T(first + k == j ? 1 : 0); });
        return;
      }
      warp.share(0, width, [&](int k) {
        T& element = matrices(pivot_rows(first + k, b), j, b);
        rows(k, j, b) = element;
        element = T{};
      });
    });
  }
};

}  // namespace

template <class T>
void invert_by_panels(const Executor& exec, BatchView<T> a, VectorView<int> status) {
  const Index n = a.extent(0);
  const Index batch = a.extent(2);
  const Index aim = compiled_for_gpu || n <= panel_width ? panel_width : panel_width / 2;
  const Index widest = ceil_div(n, ceil_div(n, aim));
  const bool one_panel = n == widest;
  Array<T, 3> copy{exec, {n, one_panel ? 0 : n, batch}};
  Array<T, 3> panels{exec, {n, widest, batch}};
  Array<T, 3> rows{exec, {one_panel ? 0 : widest, n, batch}};
  Array<int, 2> pivot_rows{exec, {n, batch}};
  Array<int, 2> used{exec, {n, batch}};
  const BatchView<T> x = one_panel ? panels.view() : copy.view();
  parallel_for(exec, copy.extents(),
               [=] SWELL_KERNEL(Index i, Index j, Index b) { x(i, j, b) = a(i, j, b); });

  const std::size_t row_bytes = sizeof(T) * panel_width;
  const bool in_scratch = compiled_for_gpu && row_bytes * (n + 1) <= scratch_limit(exec);
  for (Index first = 0; first < n; first += widest) {
    const Index width = std::min(widest, n - first);
    const PanelElimination<T> kernel{.matrices = one_panel ? a : x,
                                     .panels = panels.view().slice(1, 0, width),
                                     .rows = rows.view().slice(0, 0, one_panel ? 0 : width),
                                     .pivot_rows = pivot_rows.view(),
                                     .used = used.view(),
                                     .status = status,
                                     .in_scratch = in_scratch,
                                     .first = static_cast<int>(first)};
    constexpr int most_threads = 1024;
    for_each_team<most_threads>(exec,
                                {.teams = batch,
                                 .threads = n <= 96    ? 256
                                            : n <= 192 ? 512
                                                       : most_threads,
                                 .scratch_bytes = row_bytes * (in_scratch ? n + 1 : 1)},
                                kernel);
    if (!one_panel) gemm<T>(exec, Op::none, Op::none, 1, kernel.panels, kernel.rows, 1, x);
  }
  const auto p = pivot_rows.view();
  parallel_for(exec, a.extents(), [=] SWELL_KERNEL(Index k, Index j, Index b) {
    a(k, p(j, b), b) = x(p(k, b), j, b);
  });
}

template <class T>
void invert_on_device(const Executor& exec, BatchView<T> a, VectorView<int> status) {
  if (needs_twin(exec)) return gpu_twin<invert_on_device<T>>()(exec, a, status);
  if (a.size() == 0) return exec.zero(status.data(), status.size() * sizeof(int));
  if constexpr (compiled_for_gpu) {
    if (a.extent(0) <= largest_register_inverse) return invert_in_registers(exec, a, status);
  }
  invert_by_panels(exec, a, status);
}

template <class T>
void copy_on_host(BatchView<const T> from, BatchView<T> to) {
  for (Index b = 0; b < to.extent(2); ++b) {
    for (Index j = 0; j < to.extent(1); ++j)
      std::copy_n(&from(0, j, b), to.extent(0), &to(0, j, b));
  }
}

/// For matrices in host memory and an executor that is a GPU.
template <class T>
void invert_a_copy(const Executor& exec, BatchView<T> a, VectorView<int> status) {
  std::vector<T> packed(a.size());
  copy_on_host<T>(a, {packed.data(), a.extents(), Memory::host});
  auto staged = to_device<3>(exec, packed, a.extents());
  invert_on_device(exec, staged.view(), status);
  packed = to_host(staged);
  copy_on_host<T>({packed.data(), a.extents(), Memory::host}, a);
}

/// Of getrf and getri together, as LAPACK counts: a complex product is 6 flops and a sum 2.
template <class T>
double inversion_flops(double n) {
  const double products = n * (n * (n + 0.5) + 1.5);
  const double sums = n * (n * (n - 2) + 1);
  return is_complex<T> ? 6 * products + 2 * sums : products + sums;
}

}  // namespace detail

template <class T>
double invert(const Executor& exec, BatchView<T> a, VectorView<int> status) {
  const Index n = a.extent(0);
  const Index batch = a.extent(2);
  require_shape(__func__, "a", a, {n, n, batch});
  require_shape(__func__, "status", status, {batch});
  if (!exec.is_gpu()) {
    require_on_device(__func__, exec, "a", a);
    require_on_device(__func__, exec, "status", status);
  }
  if (status.memory() != exec.memory() && batch > 0) {
    Array<int> staged{exec, {batch}};
    invert(exec, a, staged.view());
    exec.copy(status.data(), staged.data(), staged.bytes());
    exec.synchronize();
  } else if (a.memory() != exec.memory()) {
    detail::invert_a_copy(exec, a, status);
  } else {
    detail::invert_on_device(exec, a, status);
  }
  return static_cast<double>(batch) * detail::inversion_flops<T>(static_cast<double>(n));
}

#define SWELL_INSTANTIATE(T)                                                              \
  template void detail::invert_on_device(const Executor&, BatchView<T>, VectorView<int>); \
  template double invert(const Executor&, BatchView<T>, VectorView<int>);
SWELL_FOR_EACH_DENSE_SCALAR(SWELL_INSTANTIATE)

}  // namespace swell::linalg
