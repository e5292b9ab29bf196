#include "linalg/gemm.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <numeric>

#include "core/array.hpp"
#include "core/gpu_twin.hpp"
#include "linalg/gemm_product.hpp"
#include "linalg/openblas.hpp"

namespace swell::linalg {
namespace {

using detail::Product;

template <class Real>
std::atomic<double> operations{0};

CBLAS_TRANSPOSE blas_op(Op op) {
  if (op == Op::none) return CblasNoTrans;
  return op == Op::transpose ? CblasTrans : CblasConjTrans;
}

/// One matrix of the batch, on this thread.
template <class T>
void call_blas(const Product<T>& p, Index matrix) {
  const auto call = [&](auto routine, auto alpha, auto beta) {
    routine(CblasColMajor, blas_op(p.op_a), blas_op(p.op_b), p.m(), p.n(), p.k(), alpha,
            p.a[matrix].data(), detail::leading_dimension(p.a), p.b[matrix].data(),
            detail::leading_dimension(p.b), beta, p.c[matrix].data(),
            detail::leading_dimension(p.c));
  };
  if constexpr (std::is_same_v<T, float>) call(cblas_sgemm, p.alpha, p.beta);
  if constexpr (std::is_same_v<T, double>) call(cblas_dgemm, p.alpha, p.beta);
  if constexpr (std::is_same_v<T, Complex<float>>) call(cblas_cgemm, &p.alpha, &p.beta);
  if constexpr (std::is_same_v<T, Complex<double>>) call(cblas_zgemm, &p.alpha, &p.beta);
}

/// One of `parts` nearly equal slices along an axis.
template <class Batch>
Batch share(const Batch& view, int axis, Index part, Index parts) {
  const Index first = view.extent(axis) * part / parts;
  return view.slice(axis, first, view.extent(axis) * (part + 1) / parts - first);
}

/// The divisor of `parts` that, as the number of row blocks of c, makes its tiles squarest.
Index best_row_parts(Index m, Index n, Index parts) {
  const auto edges = [=](Index row_parts) { return m * (parts / row_parts) + n * row_parts; };
  Index best = 1;
  for (Index row_parts = 2; row_parts <= parts; ++row_parts) {
    if (parts % row_parts == 0 && edges(row_parts) < edges(best)) best = row_parts;
  }
  return best;
}

/// Cuts each c into `parts` tiles.
template <class T>
void multiply_tiles(const Product<T>& p, Index parts, int threads) {
  const Index row_parts = best_row_parts(p.m(), p.n(), parts);
  const Index column_parts = parts / row_parts;
#pragma omp parallel for if (threads > 1)
  for (Index task = 0; task < parts * p.batch(); ++task) {
    const Index row = task % row_parts;
    const Index column = task % parts / row_parts;
    Product<T> tile = p;
    tile.a = share(p.a, 1 - p.inner_axis_of_a(), row, row_parts);
    tile.b = share(p.b, 1 - p.inner_axis_of_b(), column, column_parts);
    tile.c = share(share(p.c, 0, row, row_parts), 1, column, column_parts);
    call_blas(tile, task / parts);
  }
}

/// Cuts each sum over k into `parts` pieces and adds them in a fixed order.
template <class T>
void multiply_pieces(const Executor& exec, const Product<T>& p, Index parts) {
  Array<T, 4> storage{exec, {p.m(), p.n(), p.batch(), parts - 1}};
  const auto later_pieces = storage.view();
#pragma omp parallel
  {
#pragma omp for
    for (Index task = 0; task < parts * p.batch(); ++task) {
      const Index part = task % parts;
      Product<T> piece = p;
      piece.a = share(p.a, p.inner_axis_of_a(), part, parts);
      piece.b = share(p.b, p.inner_axis_of_b(), part, parts);
      if (part > 0) {
        piece.c = later_pieces[part - 1];
        piece.beta = 0;
      }
      call_blas(piece, task / parts);
    }
#pragma omp for
    for (Index line = 0; line < p.n() * p.batch(); ++line) {
      const Index column = line % p.n();
      const Index matrix = line / p.n();
      for (Index part = 0; part < parts - 1; ++part) {
        for (Index row = 0; row < p.m(); ++row) {
          p.c(row, column, matrix) += later_pieces(row, column, matrix, part);
        }
      }
    }
  }
}

template <class T>
void require_blas_layout(const Executor& exec, const char* name, const BatchView<const T>& a) {
  require_on_device("gemm", exec, name, a);
  require("gemm", a.size() == 0 || a.extent(1) == 1 || a.stride(1) >= a.extent(0),
          "a leading dimension is smaller than the number of rows");
  const Index largest = std::max({a.extent(0), a.extent(1), a.extent(2), a.stride(1)});
  require("gemm", largest <= std::numeric_limits<int>::max(),
          "extents and leading dimensions must be below 2³¹");
}

}  // namespace

template <class T>
void detail::multiply(const Executor& exec, const Product<T>& product) {
  if (needs_twin(exec)) return gpu_twin<multiply<T>>()(exec, product);
  use_single_threaded_blas();
  const Index elements = product.m() * product.n();
  constexpr Index least_work_per_task = 1 << 16;
  const Index most_parts = std::max<Index>(elements * product.k() / least_work_per_task, 1);
  const bool worth_threads = product.c.size() * product.k() >= 2 * least_work_per_task;
  const int threads = worth_threads ? cpu_threads() : 1;

  // A long batch balances by itself; a short one is cut into a multiple of `threads` tasks.
  const Index batch = product.batch();
  const Index even_parts = batch >= Index{8} * threads ? 1 : threads / std::gcd(threads, batch);
  const Index parts = std::min(even_parts, most_parts);

  // Small tiles would each stream the long operands through memory again.
  const bool small_tiles = elements < parts * 256 * 256;
  if (parts > 1 && small_tiles && product.k() >= parts * std::max(product.m(), product.n())) {
    multiply_pieces(exec, product, parts);
  } else {
    multiply_tiles(product, parts, threads);
  }
}

template <class T>
void gemm(const Executor& exec, Op op_a, Op op_b, Like<T> alpha, BatchView<const Like<T>> a,
          BatchView<const Like<T>> b, Like<T> beta, BatchView<T> c, Arithmetic arithmetic) {
  require_blas_layout(exec, "a", a);
  require_blas_layout(exec, "b", b);
  require_blas_layout(exec, "c", c);
  const Index batch = c.extent(2);
  const Product<T> p{op_a, op_b,      alpha, beta, broadcast(a, batch), broadcast(b, batch),
                     c,    arithmetic};
  const Index rows_of_a = a.extent(1 - p.inner_axis_of_a());
  const Index columns_of_b = b.extent(1 - p.inner_axis_of_b());
  require_match("gemm", b.extent(p.inner_axis_of_b()) == p.k(), "a", a, "b", b);
  require_match("gemm", rows_of_a == p.m() && p.a.extent(2) == batch, "a", a, "c", c);
  require_match("gemm", columns_of_b == p.n() && p.b.extent(2) == batch, "b", b, "c", c);
  operations<RealOf<T>> += (is_complex<T> ? 8.0 : 2.0) * c.size() * p.k();
  if (c.size() > 0) detail::multiply(exec, p);
}

GemmWork take_gemm_work() {
  return {operations<float>.exchange(0), operations<double>.exchange(0)};
}

#define SWELL_INSTANTIATE(T)                                                                   \
  template void detail::multiply(const Executor&, const Product<T>&);                          \
  template void gemm<T>(const Executor&, Op, Op, T, BatchView<const T>, BatchView<const T>, T, \
                        BatchView<T>, Arithmetic);
SWELL_INSTANTIATE(float)
SWELL_INSTANTIATE(double)
SWELL_INSTANTIATE(Complex<float>)
SWELL_INSTANTIATE(Complex<double>)

}  // namespace swell::linalg
