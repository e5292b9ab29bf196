// Times each kernel of swell::linalg beside its peer and prints a Markdown table.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <random>
#include <thread>
#include <vector>

#include "bench.hpp"
#include "core/error.hpp"

namespace swell::bench {
namespace {

using Families = std::multimap<std::string, void (*)(const Executor&)>;

Families& families(Memory device) {
  static std::map<Memory, Families> of_device;
  return of_device[device];
}

double time_calls(const Executor& exec, const std::function<void()>& work, int calls) {
  exec.synchronize();
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) work();
  exec.synchronize();
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count() / calls;
}

template <class Real>
void fill_with_random(const Executor& exec, VectorView<Real> values) {
  static std::mt19937 engine;
  constexpr Index period = 1'000'003;
  std::vector<Real> first(std::min(values.size(), period));
  std::uniform_real_distribution<Real> uniform{-1, 1};
  for (Real& value : first) value = uniform(engine);
  exec.copy(values.data(), first.data(), first.size() * sizeof(Real));
  for (Index done = period; done < values.size(); done *= 2) {
    exec.copy(&values[done], values.data(), std::min(done, values.size() - done) * sizeof(Real));
  }
}

Executor open_device(const std::string& name) {
  if (name == "cpu") return Executor::cpu();
  if (name == "gpu") return Executor::gpu();
  if (name != "auto") throw InputError{"--device must be auto, cpu or gpu"};
  try {
    return Executor::gpu();
  } catch (const DeviceError&) {
    return Executor::cpu();
  }
}

void run(std::vector<std::string> arguments) {
  std::string device = "auto";
  if (const auto option = std::find(arguments.begin(), arguments.end(), "--device");
      arguments.end() - option >= 2) {
    device = option[1];
    arguments.erase(option, option + 2);
  }
  const Executor exec = open_device(device);
  const Families& available = families(exec.memory());
  std::string usage = "usage: linalg_bench [--device auto|cpu|gpu] [FAMILY...]\nfamilies:";
  for (const auto& [name, family] : available) usage += " " + name;
  for (const std::string& name : arguments) {
    if (!available.contains(name)) throw InputError{usage};
  }

  fmt::print("{}\n\n| Kernel | Size | µs | Rate | Peer | Peer's µs | Speed-up |\n", exec.name());
  fmt::print("|---|---|---|---|---|---|---|\n");
  for (const auto& [name, family] : available) {
    if (arguments.empty() || std::count(arguments.begin(), arguments.end(), name) > 0) family(exec);
  }
}

}  // namespace

Family::Family(const char* name, Memory device, void (*run)(const Executor&)) {
  families(device).emplace(name, run);
}

Family::Family(const char* name, void (*run)(const Executor&)) {
  for (const Memory device : {Memory::host, Memory::gpu}) families(device).emplace(name, run);
}

double measure(const Executor& exec, const std::function<void()>& work,
               const std::function<void()>& prepare) {
  const auto sample = [&](int calls) {
    if (prepare) prepare();
    return time_calls(exec, work, calls);
  };
  // The idle threads of OpenBLAS and of OpenMP spin for a while and would slow each other down.
  if (!exec.is_gpu() && cpu_threads() > 1)
    std::this_thread::sleep_for(std::chrono::milliseconds{150});
  sample(1);
  const double once = sample(1);
  // Enough calls in a row to hide the cost of waiting for the queue.
  const int calls = prepare ? 1 : static_cast<int>(std::clamp(2e-3 / once, 1.0, 1000.0));
  std::vector<double> samples(once < 0.05 ? 7 : 3);
  for (double& seconds : samples) seconds = sample(calls);
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

void report(const Row& row) {
  std::string rate;
  if (row.bytes > 0) rate = fmt::format("{:.0f} GB/s", row.bytes / row.seconds / 1e9);
  if (row.flops > 0) rate = fmt::format("{:.0f} GFLOP/s", row.flops / row.seconds / 1e9);
  std::string peer = "| |";
  if (row.peer_seconds > 0) {
    peer = fmt::format("{} | {:.2f} | {:.2f}", row.peer, row.peer_seconds * 1e6,
                       row.peer_seconds / row.seconds);
  }
  fmt::print("| {} | {} | {:.2f} | {} | {} |\n", row.kernel, row.size, row.seconds * 1e6, rate,
             peer);
  std::fflush(stdout);
}

std::string times(std::initializer_list<Index> extents) {
  std::string text;
  for (const Index extent : extents) text += (text.empty() ? "" : " × ") + std::to_string(extent);
  return text;
}

void fill_random(const Executor& exec, VectorView<float> values) { fill_with_random(exec, values); }

void fill_random(const Executor& exec, VectorView<double> values) {
  fill_with_random(exec, values);
}

}  // namespace swell::bench

int main(int argc, char** argv) {
  try {
    swell::bench::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
