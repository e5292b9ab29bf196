#include "basis/grid.hpp"

#include "core/parallel.hpp"

namespace swell {

ReciprocalField resized(const Executor& exec, MatrixView<const Complex<double>> field, Index n_g) {
  ReciprocalField result{exec, {n_g, field.extent(1)}};
  const auto out = result.view();
  parallel_for(exec, out.extents(), [=] SWELL_KERNEL(Index g, Index c) {
    out(g, c) = g < field.extent(0) ? field(g, c) : Complex<double>{0};
  });
  return result;
}

Grid::Grid(const Executor& exec, double volume, Int3 shape, GVectors g_vectors)
    : exec_{exec},
      volume_{volume},
      shape_{shape},
      g_vectors_{g_vectors},
      fft_{exec, {shape.x, shape.y, shape.z}} {}

ReciprocalField Grid::to_spectrum(MatrixView<const Complex<double>> coefficients) const {
  auto result = ReciprocalField::zeros(exec_, {fft_.spectrum_size(), coefficients.extent(1)});
  const auto spectrum = result.view();
  const auto miller = g_vectors_.miller;
  const Int3 shape = shape_;
  parallel_for(exec_, std::min(n_g(), coefficients.extent(0)), coefficients.extent(1),
               [=] SWELL_KERNEL(Index g, Index c) {
                 spectrum(spectrum_index(shape, miller[g]), c) = coefficients(g, c);
               });
  return result;
}

RealField Grid::to_real(MatrixView<const Complex<double>> coefficients) const {
  RealField values{exec_, {n_points(), coefficients.extent(1)}};
  fft_.backward(to_spectrum(coefficients).view(), values.view());
  return values;
}

ReciprocalField Grid::to_reciprocal(MatrixView<const double> values) const {
  ReciprocalField box{exec_, {fft_.spectrum_size(), values.extent(1)}};
  const auto spectrum = box.view();
  fft_.forward(values, spectrum);

  ReciprocalField result{exec_, {n_g(), values.extent(1)}};
  const auto coefficients = result.view();
  const auto miller = g_vectors_.miller;
  const Int3 shape = shape_;
  const double normalization = 1 / static_cast<double>(n_points());
  parallel_for(exec_, result.extents(), [=] SWELL_KERNEL(Index g, Index c) {
    coefficients(g, c) = normalization * spectrum(spectrum_index(shape, miller[g]), c);
  });
  return result;
}

double Grid::integrate_product(VectorView<const Complex<double>> f,
                               VectorView<const Complex<double>> g) const {
  const auto G = g_vectors_;
  return volume_ * sum_over<double>(exec_, n_g(), [=] SWELL_KERNEL(Index i) {
           return G.weight(i) * real_product(f[i], g[i]);
         });
}

double Grid::integrate_product(VectorView<const double> f, VectorView<const double> g) const {
  return dv() *
         sum_over<double>(exec_, n_points(), [=] SWELL_KERNEL(Index i) { return f[i] * g[i]; });
}

double Grid::integrate_absolute(MatrixView<const Complex<double>> f) const {
  const RealField field = to_real(f);
  const auto values = field.view();
  return dv() * sum_over<double>(exec_, n_points(), [=] SWELL_KERNEL(Index i) {
           double length2 = 0;
           for (Index c = 0; c < values.extent(1); ++c) length2 += square(values(i, c));
           return std::sqrt(length2);
         });
}

double Grid::integrate(VectorView<const Complex<double>> f) const {
  return volume_ * to_host(exec_, f.slice(0, 0, 1))[0].re;
}

}  // namespace swell
