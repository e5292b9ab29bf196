#include <memory>

#include "linalg/cublas.cuh"
#include "vendor_blas.hpp"

namespace swell::bench {

template <class Real>
LevelOne cublas_level_one(const Executor& exec, VectorView<const Real> x, VectorView<Real> y) {
  // Scalars stay on the device, so that no call waits for the queue.
  const auto handle = std::make_shared<linalg::CublasHandle>(cuda(exec).stream());
  check(cublasSetPointerMode(handle->get(), CUBLAS_POINTER_MODE_DEVICE));
  const auto scalars = std::make_shared<Array<Real>>(to_device(exec, std::vector<Real>{-1, 0}));
  constexpr cudaDataType type = linalg::cuda_type<Real>;
  const auto n = static_cast<int>(x.size());
  return {
      "cuBLAS",
      [=] {
        check(cublasScalEx(handle->get(), n, scalars->data(), type, y.data(), type, 1, type));
      },
      [=] {
        check(cublasAxpyEx(handle->get(), n, scalars->data(), type, x.data(), type, 1, y.data(),
                           type, 1, type));
      },
      [=] {
        check(cublasDotEx(handle->get(), n, x.data(), type, 1, y.data(), type, 1,
                          scalars->data() + 1, type, type));
      },
      [=] {
        check(cublasNrm2Ex(handle->get(), n, x.data(), type, 1, scalars->data() + 1, type, type));
      }};
}

template LevelOne cublas_level_one(const Executor&, VectorView<const float>, VectorView<float>);
template LevelOne cublas_level_one(const Executor&, VectorView<const double>, VectorView<double>);

template <class T>
void cublas_gemm(const Executor& exec, linalg::Op op, BatchView<const T> a, BatchView<const T> b,
                 BatchView<T> c, linalg::Arithmetic arithmetic) {
  constexpr cudaDataType type = linalg::cuda_type<T>;
  const T one = 1;
  const T zero = 0;
  check(cublasGemmStridedBatchedEx(
      linalg::cublas(exec), op == linalg::Op::none ? CUBLAS_OP_N : CUBLAS_OP_C, CUBLAS_OP_N,
      c.extent(0), c.extent(1), b.extent(0), &one, a.data(), type, a.stride(1), a.stride(2),
      b.data(), type, b.stride(1), b.stride(2), &zero, c.data(), type, c.stride(1), c.stride(2),
      c.extent(2), linalg::compute_type<T>(arithmetic == linalg::Arithmetic::tf32),
      CUBLAS_GEMM_DEFAULT));
}

#define SWELL_INSTANTIATE(T)                                                                     \
  template void cublas_gemm(const Executor&, linalg::Op, BatchView<const T>, BatchView<const T>, \
                            BatchView<T>, linalg::Arithmetic);
SWELL_INSTANTIATE(float)
SWELL_INSTANTIATE(double)
SWELL_INSTANTIATE(Complex<float>)
SWELL_INSTANTIATE(Complex<double>)

}  // namespace swell::bench
