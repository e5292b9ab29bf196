#include "io/launch.hpp"

#include <hdf5.h>
#include <omp.h>
#include <sched.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "core/device.hpp"
#include "core/error.hpp"
#include "core/transport.hpp"

namespace swell {
namespace {

struct Launch {
  long size = 1;
  long rank = 0;
};

bool is_turned_off(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr && std::string_view{value} == "0";
}

/// As Open MPI, the launchers of MPICH and its kin, and srun announce it. Slurm comes last, as
/// mpirun starts its own daemons with srun.
Launch find_launch() {
  constexpr std::array<std::array<const char*, 2>, 3> variables{
      {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
       {"PMI_SIZE", "PMI_RANK"},
       {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}}};
  const auto number = [](const char* text) { return text ? std::strtol(text, nullptr, 10) : 0; };
  for (const auto& [size, rank] : variables) {
    if (std::getenv(size) != nullptr) return {number(std::getenv(size)), number(std::getenv(rank))};
  }
  return {};
}

struct Joined {
  Communicator all;
  Communicator node;
};

/// Never destroyed, as MPI has finished by then.
Joined& joined = *new Joined;

/// Only the launcher's first rank complains. The others give it time, as the launcher kills all
/// ranks once one has failed.
[[noreturn]] void refuse(Launch launch, const std::string& cause) {
  if (launch.rank != 0) {
    std::this_thread::sleep_for(std::chrono::seconds{3});
    leave_ranks(1);
  }
  throw InputError{
      fmt::format("started as one of {} MPI ranks, but {} If each is meant to run an input of its "
                  "own, set SWELL_MPI=0.",
                  launch.size, cause)};
}

Communicator open_world(Launch launch) {
  try {
    return Communicator::world();
  } catch (const DeviceError& error) {
    refuse(launch, fmt::format("this build has no usable MPI ({}), and each would do the whole "
                               "calculation. Rebuild swell with MPI, or run it without the "
                               "launcher: one process uses the GPU or all the cores.",
                               error.what()));
  }
}

/// A launcher often binds several ranks to the same cores. OpenMP's threads spin while they wait,
/// so more threads than cores would be slower than one. All ranks take the same number, as their
/// work is the same and their plans must be.
void share_cores(const Communicator& all, const Communicator& node) {
  cpu_set_t own{};
  sched_getaffinity(0, sizeof(own), &own);
  int n_sharing = 0;
  for (cpu_set_t other : node.from_all(own)) {
    CPU_AND(&other, &other, &own);
    n_sharing += CPU_COUNT(&other) > 0 ? 1 : 0;
  }
  omp_set_num_threads(all.least(
      std::clamp(omp_get_num_procs() / std::max(n_sharing, 1), 1, omp_get_max_threads())));
}

}  // namespace

void join_ranks() {
  const Launch launch = find_launch();
  if (launch.size <= 1 || is_turned_off("SWELL_MPI") || !joined.all.is_alone()) return;
  H5dont_atexit();  // Its exit handler crashes on a file that could not be closed.
  joined.all = open_world(launch);
  if (joined.all.size() == 1) {
    refuse(launch,
           "MPI finds no others. Use the mpirun of the MPI that swell was built with, or give srun "
           "the --mpi option that suits it, such as --mpi=pmix.");
  }
  joined.node = joined.all.on_this_node();
  share_cores(joined.all, joined.node);
  if (joined.all.is_root()) return;
  spdlog::set_level(spdlog::level::off);
  if (std::freopen("/dev/null", "w", stdout) == nullptr) joined.all.processes().abort(1);
}

const Communicator& all_ranks() { return joined.all; }

const Communicator& node_ranks() { return joined.node; }

void leave_ranks(int status) {
  if (joined.all.is_alone()) std::_Exit(status);
  joined.all.processes().finish();
  std::exit(status);
}

void require_agreement(const std::string& description, const std::string& complaint) {
  const std::size_t own = std::hash<std::string>{}(description);
  if (all_ranks().any(all_ranks().from_root(own) != own)) throw InputError{complaint};
}

DeviceSharing share_devices(const Executor& exec) {
  const Communicator& all = all_ranks();
  // That of an earlier job, before any rank looks at what is free.
  if (!all.is_alone()) exec.release_idle_memory();
  if (all.any(exec.is_gpu()) && all.any(!exec.is_gpu())) {
    throw InputError{
        "some ranks have a usable GPU and others have none. Give each one, or use --device cpu."};
  }
  const std::size_t own = exec.device().identity();
  const std::vector<std::size_t> devices = node_ranks().from_all(own);
  const auto n_sharing = static_cast<double>(std::count(devices.begin(), devices.end(), own));
  const bool some_share = all.any(n_sharing > 1);
  if (exec.is_gpu() && some_share) {
    spdlog::warn("some ranks share a GPU. One rank for each GPU is several times faster.");
  }
  const bool can_use_nccl = exec.is_gpu() && !all.is_alone() && !some_share &&
                            !all.any(is_turned_off("SWELL_NCCL") || !Communicator::has_nccl());
  return {all.least(static_cast<double>(exec.available_bytes()) / n_sharing),
          can_use_nccl ? DeviceRoute::nccl : DeviceRoute::host};
}

}  // namespace swell
