#include "linalg/cublas.cuh"
#include "linalg/gemm_product.hpp"

namespace swell::linalg::detail {
namespace {

cublasOperation_t blas_op(Op op) {
  if (op == Op::none) return CUBLAS_OP_N;
  return op == Op::transpose ? CUBLAS_OP_T : CUBLAS_OP_C;
}

}  // namespace

template <class T>
void multiply(const Executor& exec, const Product<T>& p) {
  constexpr cudaDataType type = cuda_type<T>;
  check(cublasGemmStridedBatchedEx(
      cublas(exec), blas_op(p.op_a), blas_op(p.op_b), p.m(), p.n(), p.k(), &p.alpha, p.a.data(),
      type, leading_dimension(p.a), p.a.stride(2), p.b.data(), type, leading_dimension(p.b),
      p.b.stride(2), &p.beta, p.c.data(), type, leading_dimension(p.c), p.c.stride(2), p.batch(),
      compute_type<T>(p.arithmetic == Arithmetic::tf32), CUBLAS_GEMM_DEFAULT));
}

template void multiply(const Executor&, const Product<float>&);
template void multiply(const Executor&, const Product<double>&);
template void multiply(const Executor&, const Product<Complex<float>>&);
template void multiply(const Executor&, const Product<Complex<double>>&);

}  // namespace swell::linalg::detail
