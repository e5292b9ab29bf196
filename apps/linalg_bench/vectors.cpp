// Scaling and vector operations on arrays much larger than the caches.
#include <cblas.h>

#include "linalg/scaling.hpp"
#include "linalg/vector_ops.hpp"
#include "vendor_blas.hpp"

namespace swell::bench {
namespace {

using namespace linalg;

template <class Real>
LevelOne peers([[maybe_unused]] const Executor& exec, VectorView<const Real> x,
               VectorView<Real> y) {
#ifdef SWELL_HAS_CUDA
  if (exec.is_gpu()) return cublas_level_one(exec, x, y);
#endif
  const auto n = static_cast<int>(x.size());
  const auto bind = [=](auto scal, auto axpy, auto dot, auto nrm2) {
    return LevelOne{"OpenBLAS", [=] { scal(n, -1, y.data(), 1); },
                    [=] { axpy(n, -1, x.data(), 1, y.data(), 1); },
                    [=] { dot(n, x.data(), 1, y.data(), 1); }, [=] { nrm2(n, x.data(), 1); }};
  };
  if constexpr (std::is_same_v<Real, float>) {
    return bind(cblas_sscal, cblas_saxpy, cblas_sdot, cblas_snrm2);
  } else {
    return bind(cblas_dscal, cblas_daxpy, cblas_ddot, cblas_dnrm2);
  }
}

template <class T>
void time_vectors(const Executor& exec) {
  using Real = RealOf<T>;
  constexpr Index columns = 1024;
  const Index bytes = exec.is_gpu() ? Index{1} << 30 : Index{1} << 27;
  const Index rows = bytes / Index{sizeof(T)} / columns;
  const auto x_storage = random_array<T>(exec, {rows * columns});
  auto y_storage = random_array<T>(exec, {rows * columns});
  const auto z_storage = random_array<T>(exec, {rows * columns});
  const auto x = x_storage.view();
  const auto y = y_storage.view();
  const auto z = z_storage.view();
  const auto x_matrix = x.reshaped(rows, columns);
  const auto y_matrix = y.reshaped(rows, columns);
  const auto signs = to_device(exec, std::vector<Real>(rows, -1));
  auto sums = random_array<Wide<T>>(exec, {columns});
  const auto sum = sums.view().slice(0, 0, 1);
  Array<double> norm{exec, {1}};
  const LevelOne peer = peers<Real>(exec, x.template as<Real>(), y.template as<Real>());

  const auto row = [&](const char* name, double passes, const std::function<void()>& work,
                       std::initializer_list<std::function<void()>> peer_calls = {}) {
    double peer_seconds = 0;
    for (const auto& call : peer_calls) peer_seconds += measure(exec, call);
    report({.kernel = name,
            .size = type_name<T>(),
            .seconds = measure(exec, work),
            .bytes = passes * static_cast<double>(bytes),
            .peer = peer.library,
            .peer_seconds = peer_seconds});
  };
  // clang-format off
  row("scale", 2, [&] { scale(exec, y, -1); }, {peer.scal});
  row("scale_rows", 2, [&] { scale_rows(exec, y_matrix, signs.view()); }, {peer.scal});
  row("scale_columns", 2,
      [&] { scale_columns(exec, y_matrix, signs.view().slice(0, 0, columns)); }, {peer.scal});
  row("axpy", 3, [&] { axpy(exec, -1, x, y); }, {peer.axpy});
  row("dot", 2, [&] { dot(exec, x, y, sum); }, {peer.dot});
  row("dot per column", 2, [&] { dot(exec, x_matrix, y_matrix, sums.view()); }, {peer.dot});
  row("squared_norm", 1, [&] { squared_norm(exec, x, norm.view()); }, {peer.nrm2});
  row("axpby_squared_norm", 3,
      [&] { axpby_squared_norm(exec, -1, x, 1, y, norm.view()); }, {peer.axpy, peer.nrm2});
  row("axpby_dot", 4, [&] { axpby_dot(exec, -1, x, 1, y, z, sum); }, {peer.axpy, peer.dot});
  // clang-format on

  // Eight vectors against one are as much work as eight level-1 calls.
  const auto eight = x.reshaped(x.size() / 8, 8);
  const auto one = y.reshaped(y.size() / 8, 8).slice(1, 0, 1);
  const auto weights = sums.view().slice(0, 0, 8).reshaped(8, 1);
  row("multi_dot, 8 × 1", 9.0 / 8, [&] { multi_dot(exec, eight, one, weights); }, {peer.dot});
  row("multi_axpy, 8 × 1", 10.0 / 8, [&] { multi_axpy(exec, weights, eight, one); }, {peer.axpy});
  if constexpr (!std::is_same_v<T, Wide<T>>) {
    auto wide = random_array<Wide<T>>(exec, {x.size()});
    row("axpy into FP64", 5, [&] { axpy(exec, -1, x, wide.view()); });
    row("convert from FP64", 3, [&] { convert(exec, wide.view(), y); });
  }
}

const Family family{"vectors", [](const Executor& exec) {
                      openblas_set_num_threads(cpu_threads());
                      time_vectors<float>(exec);
                      time_vectors<double>(exec);
                      time_vectors<Complex<float>>(exec);
                      time_vectors<Complex<double>>(exec);
                      openblas_set_num_threads(1);
                    }};

}  // namespace
}  // namespace swell::bench
