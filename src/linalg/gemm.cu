#include <cstdint>
#include <numeric>

#include "core/parallel.hpp"
#include "linalg/cublas.cuh"
#include "linalg/gemm_product.hpp"

namespace swell::linalg::detail {

static cublasOperation_t blas_op(Op op) {
  if (op == Op::none) return CUBLAS_OP_N;
  return op == Op::transpose ? CUBLAS_OP_T : CUBLAS_OP_C;
}

template <class T>
void call_cublas(const Executor& exec, const Product<T>& p) {
  constexpr cudaDataType type = cuda_type<T>;
  check(cublasGemmStridedBatchedEx(
      cublas(exec), blas_op(p.op_a), blas_op(p.op_b), p.m(), p.n(), p.k(), &p.alpha, p.a.data(),
      type, leading_dimension(p.a), p.a.stride(2), p.b.data(), type, leading_dimension(p.b),
      p.b.stride(2), &p.beta, p.c.data(), type, leading_dimension(p.c), p.c.stride(2), p.batch(),
      compute_type<T>(p.arithmetic == Arithmetic::tf32), CUBLAS_GEMM_DEFAULT));
}

/// Given an array of pointers, cuBLAS takes each to be as well aligned as the leading dimension.
template <class T>
bool aligned_like_columns(const BatchView<const T>& a) {
  const std::size_t alignment = std::gcd<std::size_t>(16, leading_dimension(a) * sizeof(T));
  const auto address = reinterpret_cast<std::uintptr_t>(a.data());
  return address % alignment == 0 && a.stride(2) * sizeof(T) % alignment == 0;
}

/// Cuts each sum over k into `parts` equal pieces, which join the batch, and a short rest.
template <class T>
void multiply_pieces(const Executor& exec, const Product<T>& p, Index parts) {
  const Index length = p.k() / parts / 8 * 8;
  const int a_axis = p.inner_axis_of_a();
  const int b_axis = p.inner_axis_of_b();
  Array<T, 4> storage{exec, {p.m(), p.n(), parts, p.batch()}};
  Array<void*, 3> pointer_storage{exec, {parts, p.batch(), 3}};
  const auto pieces = storage.view();
  const auto pointers = pointer_storage.view();
  parallel_for(exec, parts, p.batch(), [=] SWELL_KERNEL(Index part, Index matrix) {
    const Index first = part * length;
    pointers(part, matrix, 0) = const_cast<T*>(p.a[matrix].slice(a_axis, first, length).data());
    pointers(part, matrix, 1) = const_cast<T*>(p.b[matrix].slice(b_axis, first, length).data());
    pointers(part, matrix, 2) = pieces[matrix][part].data();
  });
  constexpr cudaDataType type = cuda_type<T>;
  const T zero = 0;
  check(cublasGemmBatchedEx(
      cublas(exec), blas_op(p.op_a), blas_op(p.op_b), p.m(), p.n(), length, &p.alpha,
      pointers[0].data(), type, leading_dimension(p.a), pointers[1].data(), type,
      leading_dimension(p.b), &zero, pointers[2].data(), type, p.m(), parts * p.batch(),
      compute_type<T>(p.arithmetic == Arithmetic::tf32), CUBLAS_GEMM_DEFAULT));

  Product<T> rest = p;
  rest.a = p.a.slice(a_axis, parts * length, p.k() - parts * length);
  rest.b = p.b.slice(b_axis, parts * length, p.k() - parts * length);
  call_cublas(exec, rest);
  const BatchView<T> c = p.c;
  parallel_for(exec, c.extents(), [=] SWELL_KERNEL(Index i, Index j, Index matrix) {
    T sum = c(i, j, matrix);
    for (Index part = 0; part < parts; ++part) sum += pieces(i, j, part, matrix);
    c(i, j, matrix) = sum;
  });
}

template <class T>
void multiply_one_by_one(const Executor& exec, const Product<T>& p) {
  for (Index matrix = 0; matrix < p.batch(); ++matrix) {
    Product<T> single = p;
    single.a = p.a.slice(2, matrix, 1);
    single.b = p.b.slice(2, matrix, 1);
    single.c = p.c.slice(2, matrix, 1);
    call_cublas(exec, single);
  }
}

/// cuBLAS shares a long sum among the multiprocessors for a single product, but not in a batch,
/// where a few tiles of c then leave most of the GPU idle. The limits were measured on an H100.
template <class T>
void multiply(const Executor& exec, const Product<T>& p) {
  if (p.batch() == 1) return call_cublas(exec, p);
  const double flops = (is_complex<T> ? 8.0 : 2.0) * p.m() * p.n() * p.k();
  const bool long_sum = p.k() >= 2048 && p.k() > std::max(p.m(), p.n());
  const bool large = flops >= 6e9 && (long_sum || p.arithmetic == Arithmetic::tf32);
  // The batched kernel for tall double-complex matrices has half the speed of the single one.
  const bool tall = std::is_same_v<T, Complex<double>> && p.m() >= 8192 && flops >= 2e8;
  if (large || tall) return multiply_one_by_one(exec, p);

  const Index tiles = ceil_div(p.m(), 64) * ceil_div(p.n(), 64) * p.batch();
  const Index tiles_to_fill_gpu = 2 * cuda(exec).properties().multiProcessorCount;
  const Index parts = std::min(tiles_to_fill_gpu / tiles, p.k() / 256);
  if (long_sum && parts > 2 && aligned_like_columns(p.a) && aligned_like_columns(p.b)) {
    return multiply_pieces(exec, p, parts);
  }
  call_cublas(exec, p);
}

template void multiply(const Executor&, const Product<float>&);
template void multiply(const Executor&, const Product<double>&);
template void multiply(const Executor&, const Product<Complex<float>>&);
template void multiply(const Executor&, const Product<Complex<double>>&);

}  // namespace swell::linalg::detail
