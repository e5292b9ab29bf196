#include "linalg/scaling.hpp"

#include "linalg/sweep.hpp"

namespace swell::linalg::detail {

/// A factor in the precision of T.
template <class T, class Factor>
using Rounded = std::conditional_t<is_complex<Factor>, T, RealOf<T>>;

template <class T, class Factor>
void scale_rows(const Executor& exec, BatchView<T> a, MatrixView<const Factor> factors) {
  if (needs_twin(exec)) return gpu_twin<scale_rows<T, Factor>>()(exec, a, factors);
  constexpr int depth = sweep_depth<T>;
  sweep<depth>(exec, a.extents(), [=] SWELL_KERNEL(const Stretch<depth>& stretch) {
    T* column = stretch.of(a);
    const Factor* factor = factors[stretch.matrix].data();
    stretch.update(column,
                   [=](Index i) { return static_cast<Rounded<T, Factor>>(factor[i]) * column[i]; });
  });
}

template <class T, class Factor>
void scale_columns(const Executor& exec, BatchView<T> a, Coefficient<Factor> factors) {
  if (needs_twin(exec)) return gpu_twin<scale_columns<T, Factor>>()(exec, a, factors);
  constexpr int depth = sweep_depth<T>;
  sweep<depth>(exec, a.extents(), [=] SWELL_KERNEL(const Stretch<depth>& stretch) {
    T* column = stretch.of(a);
    const auto factor = static_cast<Rounded<T, Factor>>(factors(stretch.column, stretch.matrix));
    stretch.update(column, [=](Index i) { return factor * column[i]; });
  });
}

#define SWELL_INSTANTIATE(T, Factor)                                                 \
  template void scale_rows(const Executor&, BatchView<T>, MatrixView<const Factor>); \
  template void scale_columns(const Executor&, BatchView<T>, Coefficient<Factor>);
SWELL_INSTANTIATE(float, float)
SWELL_INSTANTIATE(float, double)
SWELL_INSTANTIATE(double, double)
SWELL_INSTANTIATE(Complex<float>, float)
SWELL_INSTANTIATE(Complex<float>, double)
SWELL_INSTANTIATE(Complex<float>, Complex<float>)
SWELL_INSTANTIATE(Complex<double>, double)
SWELL_INSTANTIATE(Complex<double>, Complex<double>)

}  // namespace swell::linalg::detail
