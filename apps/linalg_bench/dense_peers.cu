#include "dense_peers.hpp"

#include <algorithm>

#include "linalg/cublas.cuh"
#include "linalg/cusolver.cuh"

namespace swell::bench {
namespace {

Array<double2*> addresses(const Executor& exec, BatchView<Complex<double>> a) {
  std::vector<double2*> pointers(a.extent(2));
  for (Index b = 0; b < a.extent(2); ++b) pointers[b] = reinterpret_cast<double2*>(a[b].data());
  return Array<double2*>::copy_of(exec, host_view(pointers));
}

}  // namespace

double time_cublas_inverse(const Executor& exec, BatchView<Complex<double>> a,
                           const std::function<void()>& prepare) {
  const auto handle = linalg::cublas(exec);
  const Index n = a.extent(0);
  const Index batch = a.extent(2);
  Array<Complex<double>, 3> result{exec, a.extents()};
  Array<int> pivots{exec, {n * batch}};
  Array<int> info{exec, {batch}};
  const auto in = addresses(exec, a);
  const auto out = addresses(exec, result.view());
  const auto by_factors = [&] {
    check(cublasZgetrfBatched(handle, n, in.data(), n, pivots.data(), info.data(), batch));
    check(cublasZgetriBatched(handle, n, in.data(), n, pivots.data(), out.data(), n, info.data(),
                              batch));
  };
  const auto directly = [&] {
    check(cublasZmatinvBatched(handle, n, in.data(), n, out.data(), n, info.data(), batch));
  };
  const double seconds = measure(exec, by_factors, prepare);
  return n > 32 ? seconds : std::min(seconds, measure(exec, directly, prepare));
}

template <class T>
double time_cusolver_eigenpairs(const Executor& exec, BatchView<T> a,
                                const std::function<void()>& prepare) {
  const Index n = a.extent(0);
  const Index batch = a.extent(2);
  Array<RealOf<T>> values{exec, {n * batch}};
  Array<int> info{exec, {batch}};
  const auto call = [&](auto routine, auto... rest) {
    check(routine(linalg::cusolver(exec), nullptr, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER,
                  n, linalg::cuda_type<T>, a.data(), n, linalg::cuda_type<RealOf<T>>, values.data(),
                  linalg::cuda_type<T>, rest...));
  };
  const auto time = [&](auto query, auto routine, auto... count) {
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    call(query, &device_bytes, &host_bytes, count...);
    Array<std::byte> device{exec, {static_cast<Index>(device_bytes)}};
    std::vector<std::byte> host(host_bytes);
    const auto work = [&] {
      call(routine, device.data(), device_bytes, host.data(), host_bytes, info.data(), count...);
    };
    return measure(exec, work, prepare);
  };
  const double batched = time(cusolverDnXsyevBatched_bufferSize, cusolverDnXsyevBatched, batch);
  return batch > 1 ? batched
                   : std::min(batched, time(cusolverDnXsyevd_bufferSize, cusolverDnXsyevd));
}

template double time_cusolver_eigenpairs(const Executor&, BatchView<double>,
                                         const std::function<void()>&);
template double time_cusolver_eigenpairs(const Executor&, BatchView<Complex<double>>,
                                         const std::function<void()>&);

}  // namespace swell::bench
