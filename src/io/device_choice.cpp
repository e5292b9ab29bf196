#include "io/device_choice.hpp"

#include <fmt/core.h>

#include <thread>

#include "core/error.hpp"

namespace swell {
namespace {

OpenDevice open_device(DeviceChoice choice) {
  std::string remark;
  if (choice != DeviceChoice::cpu) {
    try {
      const Executor gpu = Executor::gpu();
      return {gpu, gpu.name()};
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

std::shared_future<OpenDevice> start_device(DeviceChoice choice) {
  std::packaged_task<OpenDevice(DeviceChoice)> task{open_device};
  // Never destroyed: to hand its memory back piece by piece would only delay the exit.
  const auto* const device = new std::shared_future<OpenDevice>{task.get_future()};
  std::thread{std::move(task), choice}.detach();
  return *device;
}

}  // namespace swell
