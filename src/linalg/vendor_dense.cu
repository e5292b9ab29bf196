#include "linalg/vendor_dense.hpp"

#include <vector>

#include "core/parallel.hpp"
#include "linalg/cublas.cuh"
#include "linalg/cusolver.cuh"
#include "linalg/scalar_math.hpp"

namespace swell::linalg::vendor {
namespace {

constexpr auto lower_fill = CUBLAS_FILL_MODE_LOWER;

/// CUDA's type with the layout of T.
template <class T>
using Native =
    std::conditional_t<is_complex<T>, std::conditional_t<sizeof(T) == 8, float2, double2>, T>;

template <class T>
SWELL_INLINE Native<T>* native(const T* data) {
  return reinterpret_cast<Native<T>*>(const_cast<T*>(data));
}

template <class T>
Array<Native<T>*> addresses(const Executor& exec, BatchView<const T> matrices) {
  Array<Native<T>*> array{exec, {matrices.extent(2)}};
  const auto pointers = array.view();
  parallel_for(exec, pointers.size(),
               [=] SWELL_KERNEL(Index b) { pointers[b] = native(matrices[b].data()); });
  return array;
}

/// The batched routines are made for many small matrices.
bool one_at_a_time(Index n, Index batch) {
  return batch == 1 || (n > 128 && batch <= 4) || n > 1024;
}

struct Workspace {
  Array<std::byte> device;
  std::vector<std::byte> host;

  /// `query` gives the two sizes.
  template <class Query>
  Workspace(const Executor& exec, Query query) : exec_{exec} {
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    check(query(&device_bytes, &host_bytes));
    device = {exec, {static_cast<Index>(device_bytes)}};
    host.resize(host_bytes);
  }
  /// Queued work may still use the host's part.
  ~Workspace() {
    if (!host.empty()) cudaStreamSynchronize(cuda(exec_).stream());
  }

 private:
  Executor exec_;
};

}  // namespace

template <class T>
void cholesky(const Executor& exec, BatchView<T> a, VectorView<int> info) {
  const auto handle = cusolver(exec);
  const Index n = a.extent(0);
  const int ld = leading_dimension(a);
  if (!one_at_a_time(n, info.size())) {
    const auto potrf = routine_for<T>(cusolverDnSpotrfBatched, cusolverDnDpotrfBatched,
                                      cusolverDnCpotrfBatched, cusolverDnZpotrfBatched);
    auto matrices = addresses<T>(exec, a);
    return check(potrf(handle, lower_fill, n, matrices.data(), ld, info.data(), info.size()));
  }
  constexpr auto type = cuda_type<T>;
  Workspace work{exec, [&](auto... sizes) {
                   return cusolverDnXpotrf_bufferSize(handle, nullptr, lower_fill, n, type,
                                                      a.data(), ld, type, sizes...);
                 }};
  for (Index b = 0; b < info.size(); ++b) {
    check(cusolverDnXpotrf(handle, nullptr, lower_fill, n, type, a[b].data(), ld, type,
                           work.device.data(), work.device.size(), work.host.data(),
                           work.host.size(), &info[b]));
  }
}

template <class T>
void solve_triangular(const Executor& exec, Side side, Op op, BatchView<const T> lower,
                      BatchView<T> b) {
  const auto transposed = op == Op::adjoint ? CUBLAS_OP_C : CUBLAS_OP_T;
  const T one{1};
  const auto call = [&](auto trsm, auto lower_data, auto b_data, auto... batch) {
    check(trsm(cublas(exec), side == Side::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT, lower_fill,
               op == Op::none ? CUBLAS_OP_N : transposed, CUBLAS_DIAG_NON_UNIT, b.extent(0),
               b.extent(1), native(&one), lower_data, leading_dimension(lower), b_data,
               leading_dimension(b), batch...));
  };
  if (!one_at_a_time(lower.extent(0), b.extent(2))) {
    return call(routine_for<T>(cublasStrsmBatched, cublasDtrsmBatched, cublasCtrsmBatched,
                               cublasZtrsmBatched),
                addresses<T>(exec, lower).data(), addresses<T>(exec, b).data(), b.extent(2));
  }
  for (Index matrix = 0; matrix < b.extent(2); ++matrix) {
    call(routine_for<T>(cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm),
         native(lower[matrix].data()), native(b[matrix].data()));
  }
}

template <class T>
void diagonalise(const Executor& exec, BatchView<T> a, MatrixView<RealOf<T>> values,
                 VectorView<int> info) {
  const auto handle = cusolver(exec);
  const Index n = a.extent(0);
  const auto call = [&](auto routine, Index b, auto... rest) {
    return routine(handle, nullptr, CUSOLVER_EIG_MODE_VECTOR, lower_fill, n, cuda_type<T>,
                   a[b].data(), n, cuda_type<RealOf<T>>, values[b].data(), cuda_type<T>, rest...);
  };
  const auto solve = [&](auto query, auto routine, Index b, auto... batch) {
    Workspace work{exec, [&](auto... sizes) { return call(query, b, sizes..., batch...); }};
    check(call(routine, b, work.device.data(), work.device.size(), work.host.data(),
               work.host.size(), &info[b], batch...));
  };
  if (!one_at_a_time(n, info.size())) {
    return solve(cusolverDnXsyevBatched_bufferSize, cusolverDnXsyevBatched, 0, info.size());
  }
  for (Index b = 0; b < info.size(); ++b) solve(cusolverDnXsyevd_bufferSize, cusolverDnXsyevd, b);
}

SWELL_FOR_EACH_DENSE_SCALAR(SWELL_INSTANTIATE_VENDOR)

}  // namespace swell::linalg::vendor
