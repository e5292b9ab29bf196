// Solves (1 − ∇²) u = f on a ring with swell::linalg, on a GPU if there is one.
#include <cmath>
#include <cstdio>
#include <vector>

#include "core/error.hpp"
#include "linalg/convolution.hpp"
#include "linalg/krylov.hpp"
#include "linalg/vector_ops.hpp"

namespace {

using namespace swell;

Executor best_executor() {
  try {
    return Executor::gpu();
  } catch (const DeviceError&) {
    return Executor::cpu();
  }
}

}  // namespace

int main() {
  const Executor exec = best_executor();
  constexpr Index n = 101;

  std::vector<double> stencil(n);
  stencil[0] = 3;
  stencil[1] = stencil[n - 1] = -1;
  const linalg::Convolution<double> helmholtz{exec, {n}, to_device(exec, stencil).view()};
  const auto apply = [&](VectorView<const double> in, VectorView<double> out) {
    linalg::convert(exec, in, out);
    helmholtz.apply(out.as_rank<2>());
  };

  std::vector<double> source(n);
  source[0] = 1;
  const auto f = to_device(exec, source);
  auto u = Array<double>::zeros(exec, {n});
  const auto result = linalg::cg(exec, apply, f.view(), u.view(), {.tolerance = 1e-12});

  // The lattice Green function at the source is 1/√5.
  const double error = to_host(u)[0] - 1 / std::sqrt(5.0);
  std::printf("%s: %d iterations, error %.1e\n", exec.name().c_str(), result.iterations, error);
  return result.converged && std::abs(error) < 1e-11 ? 0 : 1;
}
