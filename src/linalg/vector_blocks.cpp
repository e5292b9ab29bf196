// multi_axpy and multi_dot of vector_ops.hpp: a sweep for a few vectors, GEMM for many.
#include "linalg/gemm.hpp"
#include "linalg/sweep.hpp"
#include "linalg/vector_ops.hpp"

namespace swell::linalg::detail {

/// Whether a block of p × q pairs of vectors is limited by arithmetic rather than by memory.
static bool suits_gemm(Index p, Index q) { return p >= 4 && q >= 4 && p * q >= 32; }

/// Rows of a batch in double precision, so that GEMM sums in it: copies unless they already are.
template <class T>
class WideRows {
 public:
  WideRows(const Executor& exec, BatchView<const T> batch, Index first, Index count) {
    const auto rows = batch.slice(0, first, std::min(count, batch.extent(0) - first));
    if constexpr (std::is_same_v<T, Wide<T>>) {
      view_ = rows;
    } else {
      copy_ = Array<Wide<T>, 3>{exec, rows.extents()};
      convert(exec, rows, copy_.view());
      view_ = copy_.view();
    }
  }
  BatchView<const Wide<T>> view() const { return view_; }

 private:
  Array<Wide<T>, 3> copy_;
  BatchView<const Wide<T>> view_;
};

/// How many rows to widen at a time.
template <class X, class Y>
Index rows_per_chunk(BatchView<const X> x, BatchView<const Y> y) {
  if (std::is_same_v<X, Wide<X>> && std::is_same_v<Y, Wide<Y>>) return x.extent(0);
  const Index elements = compiled_for_gpu ? 1 << 24 : 1 << 20;
  return round_up(ceil_div(elements, (x.extent(1) + y.extent(1)) * x.extent(2)), 256);
}

template <class X, class Y>
void multi_axpy_by_gemm(const Executor& exec, BatchView<const Wide<Y>> a, BatchView<const X> x,
                        BatchView<Y> y, double factor) {
  const Index chunk = rows_per_chunk<X, Y>(x, y);
  for (Index first = 0; first < x.extent(0); first += chunk) {
    const WideRows<X> x_rows{exec, x, first, chunk};
    const auto y_rows = y.slice(0, first, x_rows.view().extent(0));
    if constexpr (std::is_same_v<Y, Wide<Y>>) {
      gemm(exec, Op::none, Op::none, factor, x_rows.view(), a, 1, y_rows);
    } else {
      Array<Wide<Y>, 3> change{exec, y_rows.extents()};
      gemm(exec, Op::none, Op::none, factor, x_rows.view(), a, 0, change.view());
      axpy(exec, 1, change.view(), y_rows);
    }
  }
}

template <class X, class Y>
void multi_dot_by_gemm(const Executor& exec, BatchView<const X> x, BatchView<const Y> y,
                       BatchView<Wide<Y>> result) {
  const Index chunk = rows_per_chunk(x, y);
  for (Index first = 0; first < x.extent(0); first += chunk) {
    const WideRows<X> x_rows{exec, x, first, chunk};
    const WideRows<Y> y_rows{exec, y, first, chunk};
    gemm(exec, Op::adjoint, Op::none, 1, x_rows.view(), y_rows.view(), first == 0 ? 0 : 1, result);
  }
}

template <class X, class Y, class Pairs>
void require_block(const char* function, const Executor& exec, BatchView<const X> x,
                   BatchView<const Y> y, const char* name, const Pairs& pairs) {
  require_on_device(function, exec, "x", x);
  require_on_device(function, exec, "y", y);
  require_match(function, x.extent(0) == y.extent(0) && x.extent(2) == y.extent(2), "x", x, "y", y);
  require_operand(function, exec, name, pairs, {x.extent(1), y.extent(1), y.extent(2)});
}

template <class X, class Y>
void multi_axpy(const Executor& exec, BatchView<const Wide<Y>> a, BatchView<const X> x,
                BatchView<Y> y, double factor) {
  if (needs_twin(exec)) return gpu_twin<multi_axpy<X, Y>>()(exec, a, x, y, factor);
  require_block("multi_axpy", exec, x, y, "a", a);
  if (y.size() == 0) return;
  if (suits_gemm(x.extent(1), y.extent(1))) return multi_axpy_by_gemm(exec, a, x, y, factor);
  constexpr int depth = sweep_depth<X>;
  sweep<depth>(exec, y.extents(), [=] SWELL_KERNEL(const Stretch<depth>& stretch) {
    const Wide<Y>* weights = stretch.of(a);
    const MatrixView<const X> terms = x[stretch.matrix];
    Y* out = stretch.of(y);
    stretch.for_each_group([&](Index i, auto count) {
      constexpr Index step = Stretch<depth>::step;
      Wide<Y> sums[depth];
      for (int k = 0; k < count.value; ++k) sums[k] = static_cast<Wide<Y>>(out[i + k * step]);
      for (Index term = 0; term < terms.extent(1); ++term) {
        const Wide<Y> weight = factor * weights[term];
        const X* in = &terms(i, term);
        for (int k = 0; k < count.value; ++k) {
          sums[k] += weight * static_cast<Wide<X>>(in[k * step]);
        }
      }
      for (int k = 0; k < count.value; ++k) out[i + k * step] = static_cast<Y>(sums[k]);
    });
  });
}

/// The sums of one y with several x, which share each load of y.
template <class Sum>
struct SumGroup {
  static constexpr int size = 4;
  Sum sums[size];

  SWELL_INLINE friend SumGroup operator+(SumGroup a, const SumGroup& b) {
    for (int k = 0; k < size; ++k) a.sums[k] += b.sums[k];
    return a;
  }
};

template <class X, class Y>
void multi_dot(const Executor& exec, BatchView<const X> x, BatchView<const Y> y,
               BatchView<Wide<Y>> result) {
  if (needs_twin(exec)) return gpu_twin<multi_dot<X, Y>>()(exec, x, y, result);
  require_block("multi_dot", exec, x, y, "result", result);
  if (x.size() > 0 && suits_gemm(x.extent(1), y.extent(1))) {
    return multi_dot_by_gemm(exec, x, y, result);
  }
  using Group = SumGroup<Wide<Y>>;
  const Index groups = ceil_div(x.extent(1), Group::size);
  Array<Group, 2> sums{exec, {groups * y.extent(1), y.extent(2)}};
  sweep_and_sum<2>(exec, x.extent(0), sums.view(), [=] SWELL_KERNEL(const Stretch<2>& stretch) {
    // The last group repeats the last x to fill up.
    const X* bras[Group::size];
    for (int k = 0; k < Group::size; ++k) {
      const Index column = std::min(stretch.column % groups * Group::size + k, x.extent(1) - 1);
      bras[k] = x[stretch.matrix][column].data();
    }
    const Y* ket = y[stretch.matrix][stretch.column / groups].data();
    return stretch.sum([&](Index i) {
      Group group;
      for (int k = 0; k < Group::size; ++k) group.sums[k] = wide_product(bras[k][i], ket[i]);
      return group;
    });
  });
  const auto padded =
      sums.view().template as<Wide<Y>>().reshaped(groups * Group::size, y.extent(1), y.extent(2));
  convert(exec, padded.slice(0, 0, x.extent(1)), result);
}

#define SWELL_INSTANTIATE(X, Y)                                                           \
  template void multi_axpy(const Executor&, BatchView<const Wide<Y>>, BatchView<const X>, \
                           BatchView<Y>, double);                                         \
  template void multi_dot(const Executor&, BatchView<const X>, BatchView<const Y>,        \
                          BatchView<Wide<Y>>)
SWELL_FOR_EACH_OPERAND_PAIR(SWELL_INSTANTIATE);

}  // namespace swell::linalg::detail
