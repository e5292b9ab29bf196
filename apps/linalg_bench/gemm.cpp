// The tall, thin products of a plane-wave code: overlaps aᴴb and rotations a u.
#include <cblas.h>

#include "vendor_blas.hpp"

namespace swell::bench {
namespace {

using namespace linalg;

/// c ← op(a) b by one call for each matrix, on OpenBLAS's own threads.
template <class T>
void openblas_gemm(Op op, BatchView<const T> a, BatchView<const T> b, BatchView<T> c) {
  const auto call = [&](auto routine, auto one, auto zero) {
    for (Index i = 0; i < c.extent(2); ++i) {
      routine(CblasColMajor, op == Op::none ? CblasNoTrans : CblasConjTrans, CblasNoTrans,
              c.extent(0), c.extent(1), b.extent(0), one, a[i].data(), a.stride(1), b[i].data(),
              b.stride(1), zero, c[i].data(), c.stride(1));
    }
  };
  const T scalars[] = {1, 0};
  openblas_set_num_threads(cpu_threads());
  if constexpr (std::is_same_v<T, float>) call(cblas_sgemm, 1, 0);
  if constexpr (std::is_same_v<T, double>) call(cblas_dgemm, 1, 0);
  if constexpr (std::is_same_v<T, Complex<float>>) call(cblas_cgemm, scalars, scalars + 1);
  if constexpr (std::is_same_v<T, Complex<double>>) call(cblas_zgemm, scalars, scalars + 1);
  openblas_set_num_threads(1);
}

/// a is length × columns, and b is length × bands.
struct Shape {
  Index length, columns, bands, batch;
};

template <class T>
void time_products(const Executor& exec, Shape shape, Arithmetic arithmetic) {
  const auto a = random_array<T, 3>(exec, {shape.length, shape.columns, shape.batch});
  auto b = random_array<T, 3>(exec, {shape.length, shape.bands, shape.batch});
  auto u = random_array<T, 3>(exec, {shape.columns, shape.bands, shape.batch});
  const std::string type = type_name<T>() + (arithmetic == Arithmetic::tf32 ? " as TF32" : "");
  const auto row = [&](const char* name, Op op, BatchView<const T> in, BatchView<T> out) {
    const auto peer = [&] {
#ifdef SWELL_HAS_CUDA
      if (exec.is_gpu()) return cublas_gemm<T>(exec, op, a.view(), in, out, arithmetic);
#endif
      openblas_gemm<T>(op, a.view(), in, out);
    };
    const auto ours = [&] { gemm(exec, op, Op::none, 1, a.view(), in, 0, out, arithmetic); };
    report({.kernel = name + (", " + type),
            .size = times({shape.length, shape.columns, shape.bands, shape.batch}),
            .seconds = measure(exec, ours),
            .flops = (is_complex<T> ? 8.0 : 2.0) * static_cast<double>(a.size() * shape.bands),
            .peer = exec.is_gpu() ? "cuBLAS" : "OpenBLAS",
            .peer_seconds = measure(exec, peer)});
  };
  row("overlap", Op::adjoint, b.view(), u.view());
  row("rotation", Op::none, u.view(), b.view());
}

template <class Double, class Single>
void time_precisions(const Executor& exec, Shape shape) {
  time_products<Double>(exec, shape, Arithmetic::full);
  time_products<Single>(exec, shape, Arithmetic::full);
  if (exec.is_gpu()) time_products<Single>(exec, shape, Arithmetic::tf32);
}

void time_gemm(const Executor& exec) {
  time_precisions<Complex<double>, Complex<float>>(exec, {2300, 24, 24, 240});
  time_precisions<Complex<double>, Complex<float>>(exec, {10'000, 64, 64, 16});
  time_precisions<Complex<double>, Complex<float>>(exec, {26'000, 128, 128, 4});
  time_precisions<double, float>(exec, {78'000, 128, 128, 1});
  if (!exec.is_gpu()) return;
  time_precisions<Complex<double>, Complex<float>>(exec, {26'000, 1152, 128, 4});
  time_precisions<double, float>(exec, {78'000, 1152, 128, 1});
  time_precisions<double, float>(exec, {192'000, 1024, 1024, 1});
  time_precisions<double, float>(exec, {192'000, 9216, 1024, 1});
}

const Family family{"gemm", time_gemm};

}  // namespace
}  // namespace swell::bench
