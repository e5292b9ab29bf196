// Which device a run gets.
#pragma once

#include <future>
#include <optional>
#include <string>

#include "core/executor.hpp"

namespace swell {

/// `automatic` is the GPU if there is a usable one.
enum class DeviceChoice { automatic, cpu, gpu };

struct OpenDevice {
  Executor exec;
  /// Its name and, if it stands in for a GPU, the reason.
  std::string description;
  /// As Executor::gpu takes it.
  std::optional<int> card;
};

/// Opens the device on another thread, as a GPU takes longer to start than an input to read. The
/// future throws InputError if the choice cannot be met. Nothing joins that thread, so that bad
/// input is refused at once, and nothing closes the device. So wait for the future, or end the
/// process by std::_Exit.
std::shared_future<OpenDevice> start_device(DeviceChoice choice, std::optional<int> card = {});

/// OpenMP's threads spin at a barrier, so a loop stalls if one of them shares its core with the
/// driver's threads or with warm_up. This gives the calling thread's loops two cores less.
void leave_cores_to_cuda();

/// On a GPU, has cuBLAS load its kernels on another thread while the run sets up its basis.
std::future<void> warm_up(const std::shared_future<OpenDevice>& device, bool real_orbitals);

}  // namespace swell
