// Field transforms, and what their first call spends on planning.
#include <chrono>

#include "bench.hpp"
#include "linalg/fft.hpp"

namespace swell::bench {
namespace {

void time_transform(const Executor& exec, const std::string& name, Index n,
                    const std::function<void()>& work, const std::function<void()>& prepare) {
  exec.synchronize();
  const auto start = std::chrono::steady_clock::now();
  work();
  exec.synchronize();
  const std::chrono::duration<double> first = std::chrono::steady_clock::now() - start;
  const std::string size = times({n, n, n});
  report({.kernel = name + ", first call", .size = size, .seconds = first.count()});
  report({.kernel = name, .size = size, .seconds = measure(exec, work, prepare)});
}

void time_transforms(const Executor& exec) {
  for (const Index n : {32, 45, 72, 100, 144}) {
    const linalg::ComplexFft<double> complex_fft{exec, {n, n, n}};
    const linalg::RealFft<double> real_fft{exec, {n, n, n}};
    auto field = random_array<Complex<double>, 2>(exec, {complex_fft.size(), 1});
    auto spectrum = random_array<Complex<double>, 2>(exec, {real_fft.spectrum_size(), 1});
    auto real_field = random_array<double, 2>(exec, {real_fft.size(), 1});
    const auto forward = [&] { real_fft.forward(real_field.view(), spectrum.view()); };
    const auto backward = [&] { real_fft.backward(spectrum.view(), real_field.view()); };
    time_transform(
        exec, "ComplexFft, FP64", n, [&] { complex_fft.forward(field.view()); }, [] {});
    time_transform(exec, "RealFft::forward, FP64", n, forward, [] {});
    time_transform(exec, "RealFft::backward, FP64", n, backward, forward);
  }
}

const Family family{"library_fft", time_transforms};

}  // namespace
}  // namespace swell::bench
