// Inversion, Cholesky, triangular solves, bisection and the Hermitian eigensolver.
#include "dense_peers.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/eigensolver.hpp"
#include "linalg/inverse.hpp"
#include "linalg/openblas.hpp"
#include "linalg/tridiagonal.hpp"

#define lapack_complex_float swell::Complex<float>
#define lapack_complex_double swell::Complex<double>
#include <lapacke.h>

namespace swell::bench {
namespace {

using namespace linalg;
using Number = Complex<double>;

struct Size {
  Index n;
  Index batch;
};
using Sizes = std::vector<Size>;

/// Matrices that a kernel destroys, and their originals.
template <class T>
class Input {
 public:
  /// Random numbers times `noise`, plus diagonal(i).
  Input(const Executor& exec, Size size, double noise, double (*diagonal)(Index)) {
    const Extents<3> extents{size.n, size.n, size.batch};
    auto host = random_array<T, 3>(Executor::cpu(), extents);
    for (Index i = 0; i < host.size(); ++i) host.data()[i] *= noise;
    for (Index i = 0; i < size.n * size.batch; ++i) {
      T& element = host.view()(i % size.n, i % size.n, i / size.n);
      element = real(element) + diagonal(i % size.n);
    }
    original_ = Array<T, 3>::copy_of(exec, host.view());
    copy_ = original_.copy();
  }

  static Input random(const Executor& exec, Size size) {
    return {exec, size, 1, [](Index) { return 0.0; }};
  }
  static Input near_identity(const Executor& exec, Size size) {
    return {exec, size, 1e-7, [](Index) { return 1.0; }};
  }

  BatchView<T> view() { return copy_.view(); }
  void restore() { copy_.executor().copy(copy_.data(), original_.data(), copy_.bytes()); }

 private:
  Array<T, 3> original_;
  Array<T, 3> copy_;
};

const char* solver_library(const Executor& exec) { return exec.is_gpu() ? "cuSOLVER" : "LAPACK"; }

double time_peer_inverse(const Executor& exec, Input<Number>& input) {
  const auto a = input.view();
#ifdef SWELL_HAS_CUDA
  if (exec.is_gpu()) return time_cublas_inverse(exec, a, [&] { input.restore(); });
#endif
  use_single_threaded_blas();
  const int n = static_cast<int>(a.extent(0));
  const auto work = [&] {
#pragma omp parallel for
    for (Index b = 0; b < a.extent(2); ++b) {
      std::vector<int> pivots(n);
      LAPACKE_zgetrf_work(LAPACK_COL_MAJOR, n, n, a[b].data(), n, pivots.data());
      LAPACKE_zgetri(LAPACK_COL_MAJOR, n, a[b].data(), n, pivots.data());
    }
  };
  return measure(exec, work, [&] { input.restore(); });
}

void compare_inverses(const Executor& exec) {
  const Sizes sizes{{2, 65536}, {4, 65536}, {8, 65536}, {9, 32768}, {12, 32768}, {16, 16384},
                    {17, 8192}, {24, 8192}, {32, 4096}, {33, 2048}, {48, 2048},  {64, 1024},
                    {65, 1024}, {96, 512},  {128, 256}, {256, 64},  {512, 4}};
  for (Size size : sizes) {
    if (!exec.is_gpu()) size.batch = ceil_div(size.batch, 32);
    auto a = Input<Number>::random(exec, size);
    Array<int> status{exec, {size.batch}};
    double flops = 0;
    const double seconds = measure(
        exec, [&] { flops = invert(exec, a.view(), status.view()); }, [&] { a.restore(); });
    report({.kernel = "invert, complex FP64",
            .size = times({size.n, size.batch}),
            .seconds = seconds,
            .flops = flops,
            .peer = exec.is_gpu() ? "cuBLAS" : "LAPACK",
            .peer_seconds = time_peer_inverse(exec, a)});
  }
}

/// The lowest half of the eigenpairs; the peers can only find all.
template <class T>
void time_eigenpairs(const Executor& exec, Size size, Route route) {
  auto a = Input<T>::random(exec, size);
  Array<RealOf<T>, 2> values{exec, {size.n / 2, size.batch}};
  Array<T, 3> vectors{exec, {size.n, size.n / 2, size.batch}};
  Array<int> status{exec, {size.batch}};
  const auto time = [&](Route by) {
    return measure(
        exec,
        [&] {
          lowest_eigenpairs(exec, a.view(), values.view(), vectors.view(), status.view(), by);
        },
        [&] { a.restore(); });
  };
  const auto time_peer = [&] {
#ifdef SWELL_HAS_CUDA
    if (exec.is_gpu()) return time_cusolver_eigenpairs(exec, a.view(), [&] { a.restore(); });
#endif
    return time(Route::vendor);
  };
  report({.kernel = "lowest n/2 pairs, " + type_name<T>(),
          .size = times({size.n, size.batch}),
          .seconds = time(route),
          .peer = solver_library(exec),
          .peer_seconds = time_peer()});
}

/// As late in an SCF run: all pairs of a nearly diagonal problem with triple eigenvalues.
template <class T>
void time_rayleigh_ritz(const Executor& exec, Size size, Route route) {
  Input<T> a{exec, size, 1e-7, [](Index i) { return static_cast<double>(i - i % 3); }};
  auto s = Input<T>::near_identity(exec, size);
  Array<RealOf<T>, 2> values{exec, {size.n, size.batch}};
  Array<T, 3> vectors{exec, {size.n, size.n, size.batch}};
  Array<int> status{exec, {size.batch}};
  const auto time = [&](Route by) {
    const auto work = [&] {
      lowest_eigenpairs(exec, a.view(), s.view(), values.view(), vectors.view(), status.view(), by);
    };
    return measure(exec, work, [&] { a.restore(), s.restore(); });
  };
  report({.kernel = "generalised, all pairs, " + type_name<T>(),
          .size = times({size.n, size.batch}),
          .seconds = time(route),
          .peer = solver_library(exec),
          .peer_seconds = time(Route::vendor)});
}

void time_cholesky(const Executor& exec, Size size, Route route) {
  auto s = Input<Number>::near_identity(exec, size);
  Array<int> status{exec, {size.batch}};
  const auto time = [&](Route by) {
    return measure(
        exec, [&] { cholesky(exec, s.view(), status.view(), by); }, [&] { s.restore(); });
  };
  report({.kernel = "cholesky, complex FP64",
          .size = times({size.n, size.batch}),
          .seconds = time(route),
          .peer = solver_library(exec),
          .peer_seconds = time(Route::vendor)});
}

void time_substitution(const Executor& exec, Index rows, Size size, Route route) {
  auto lower = Input<Number>::near_identity(exec, size);
  auto b = random_array<Number, 3>(exec, {rows, size.n, size.batch});
  const auto time = [&](Route by) {
    return measure(exec, [&] {
      solve_triangular(exec, Side::right, Op::adjoint, lower.view(), b.view(), by);
    });
  };
  report({.kernel = "b L⁻ᴴ, complex FP64",
          .size = times({rows, size.n, size.batch}),
          .seconds = time(route),
          .peer = exec.is_gpu() ? "cuBLAS" : "OpenBLAS",
          .peer_seconds = time(Route::vendor)});
}

void compare_eigensolvers(const Executor& exec) {
  for (const Size size : Sizes{{4, 256},
                               {16, 256},
                               {32, 256},
                               {48, 256},
                               {64, 256},
                               {96, 128},
                               {128, 64},
                               {256, 8},
                               {256, 1},
                               {512, 1},
                               {512, 4}}) {
    if (exec.is_gpu() || size.n <= 128) time_eigenpairs<Number>(exec, size, Route::fastest);
  }
  for (const Size size :
       Sizes{{8, 10}, {24, 48}, {24, 240}, {48, 64}, {128, 4}, {156, 12}, {188, 3}}) {
    time_rayleigh_ritz<Number>(exec, size, Route::fastest);
  }
  for (const Index n : {128, 432}) time_rayleigh_ritz<double>(exec, {n, 1}, Route::fastest);
}

/// Our kernels against the vendors' on both sides of where Route::fastest changes over.
void compare_routes(const Executor& exec) {
  const Sizes on_gpu{{24, 240}, {32, 8192}, {64, 1}, {128, 512}, {192, 1}, {256, 2}, {384, 4}};
  const Sizes on_cpu{{4, 64}, {8, 64}, {16, 32}, {32, 16}, {64, 4}, {128, 2}, {256, 1}};
  for (const Size size : exec.is_gpu() ? on_gpu : on_cpu) {
    time_eigenpairs<Number>(exec, size, Route::own);
    time_eigenpairs<double>(exec, size, Route::own);
    time_rayleigh_ritz<Number>(exec, size, Route::own);
    time_cholesky(exec, size, Route::own);
    time_substitution(exec, size.n, size, Route::own);
    if (size.n * size.batch < 8192) time_substitution(exec, 2048, size, Route::own);
  }
}

/// dstebz on as many threads, each with its share of the matrices or of one matrix's eigenvalues.
double time_dstebz(const Executor& exec, Tridiagonal<double> t, Index m) {
  const int n = static_cast<int>(t.order());
  const Index parts = ceil_div(cpu_threads(), t.batch());
  return measure(exec, [&] {
#pragma omp parallel for
    for (Index task = 0; task < parts * t.batch(); ++task) {
      const int first = static_cast<int>(m * (task % parts) / parts);
      const int last = static_cast<int>(m * (task % parts + 1) / parts);
      std::vector<double> values(n);
      std::vector<int> blocks(2 * values.size());
      int found = 0;
      int splits = 0;
      if (first == last) continue;
      LAPACKE_dstebz('I', 'E', n, 0, 0, first + 1, last, 0, t.diagonal[task / parts].data(),
                     t.off_diagonal[task / parts].data(), &found, &splits, values.data(),
                     blocks.data(), blocks.data() + n);
    }
  });
}

void compare_bisection(const Executor& exec) {
  for (const Extents<3> shape : std::vector<Extents<3>>{
           {16, 16, 1024}, {64, 64, 64}, {1000, 1000, 1}, {3000, 4, 1}, {100000, 16, 1}}) {
    const auto [n, m, batch] = shape;
    const auto d = random_array<double, 2>(exec, {n, batch});
    const auto e = random_array<double, 2>(exec, {n - 1, batch});
    const Tridiagonal<double> t{d.view(), e.view()};
    Array<double, 2> values{exec, {m, batch}};
    Array<int> status{exec, {batch}};
    // The default tolerance of dstebz.
    const Tolerance tolerance{.of_norm = 0x1p-52};
    report({.kernel = "bisect, n × values × batch",
            .size = times({n, m, batch}),
            .seconds =
                measure(exec, [&] { bisect(exec, t, 0, values.view(), status.view(), tolerance); }),
            .peer = "dstebz",
            .peer_seconds = exec.is_gpu() ? 0 : time_dstebz(exec, t, m)});
  }
}

const Family inverse_family{"inverse", compare_inverses};
const Family eigensolver_family{"eigensolver", compare_eigensolvers};
const Family crossover_family{"dense-routes", compare_routes};
const Family bisection_family{"bisection", compare_bisection};

}  // namespace
}  // namespace swell::bench
