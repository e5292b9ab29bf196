#include "io/device_choice.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <thread>

#include "core/array.hpp"
#include "core/error.hpp"
#include "linalg/gemm.hpp"

namespace swell {
namespace {

template <class T>
void multiply_zeros(const Executor& exec) {
  auto tall = Array<T, 2>::zeros(exec, {8192, 64});
  Array<T, 2> small{exec, {64, 64}};
  linalg::gemm(exec, linalg::Op::adjoint, linalg::Op::none, 1, tall.view(), tall.view(), 0,
               small.view(), linalg::Arithmetic::tf32);
}

OpenDevice open_device(DeviceChoice choice, std::optional<int> card, int n_threads) {
  omp_set_num_threads(n_threads);  // For the CPU's name: this is not the thread that will use it.
  std::string remark;
  if (choice != DeviceChoice::cpu) {
    try {
      const Executor gpu = Executor::gpu(Allocation::pooled, card);
      return {gpu, gpu.name(), card};
    } catch (const DeviceError& error) {
      remark = fmt::format(" (no usable GPU: {})", error.what());
    }
  }
  if (choice == DeviceChoice::gpu) {
    throw InputError{"--device gpu cannot be met" + remark + ". Use --device cpu or auto."};
  }
  const Executor cpu = Executor::cpu();
  return {cpu, cpu.name() + remark};
}

}  // namespace

std::shared_future<OpenDevice> start_device(DeviceChoice choice, std::optional<int> card) {
  std::packaged_task task{open_device};
  // Never destroyed: to hand its memory back piece by piece would only delay the exit.
  const auto* const device = new std::shared_future<OpenDevice>{task.get_future()};
  std::thread{std::move(task), choice, card, cpu_threads()}.detach();
  return *device;
}

void leave_cores_to_cuda() {
  static const int all = cpu_threads();
  omp_set_num_threads(std::max(all - 2, 1));
}

std::future<void> warm_up(const std::shared_future<OpenDevice>& device, bool real_orbitals) {
  // A failure stays in the future. The run meets it too, and reports it.
  return std::async(std::launch::async, [=] {
    if (!device.get().exec.is_gpu()) return;
    // Its own queue, as an executor serves one thread. To free it would stall the other.
    const Executor& exec = *new Executor{Executor::gpu(Allocation::pooled, device.get().card)};
    real_orbitals ? multiply_zeros<double>(exec) : multiply_zeros<Complex<double>>(exec);
    real_orbitals ? multiply_zeros<float>(exec) : multiply_zeros<Complex<float>>(exec);
  });
}

}  // namespace swell
