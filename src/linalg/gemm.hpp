// Matrix products, on cuBLAS and OpenBLAS.
#pragma once

#include "core/complex.hpp"
#include "linalg/checks.hpp"

namespace swell::linalg {

enum class Op { none, transpose, adjoint };

/// `tf32` lets a GPU round single-precision operands to 10 bits of mantissa for its tensor cores.
/// It changes nothing in double precision or on the CPU.
enum class Arithmetic { full, tf32 };

/// c ← α op(a) op(b) + β c for each matrix of the batch. T is float, double or their Complex.
/// An a or b with one matrix, or with batch stride 0, serves the whole batch. With β = 0, c is
/// not read. c must not overlap a or b.
template <class T>
void gemm(const Executor& exec, Op op_a, Op op_b, Like<T> alpha, BatchView<const Like<T>> a,
          BatchView<const Like<T>> b, Like<T> beta, BatchView<T> c,
          Arithmetic arithmetic = Arithmetic::full);

template <class T>
void gemm(const Executor& exec, Op op_a, Op op_b, Like<T> alpha, MatrixView<const Like<T>> a,
          MatrixView<const Like<T>> b, Like<T> beta, MatrixView<T> c,
          Arithmetic arithmetic = Arithmetic::full) {
  gemm<T>(exec, op_a, op_b, alpha, a.template as_rank<3>(), b.template as_rank<3>(), beta,
          c.template as_rank<3>(), arithmetic);
}

/// Real floating-point operations, by the textbook count.
struct GemmWork {
  double single_precision = 0;
  double double_precision = 0;
};

/// Of this process's products since the last call.
GemmWork take_gemm_work();

}  // namespace swell::linalg
