// swell as one of the ranks that mpirun or srun has started.
#pragma once

#include <string>

#include "core/communicator.hpp"

namespace swell {

/// Joins the other ranks, if there are any and SWELL_MPI is not 0; only then is MPI loaded. From
/// here on the root alone reports and logs, and no rank takes more than its share of the cores.
/// Throws InputError if this build cannot work with the launcher.
void join_ranks();

/// Those that have joined; before that, or without a launcher, this process on its own.
const Communicator& all_ranks();
/// Those of them that run on this machine.
const Communicator& node_ranks();

/// Ends the process. On its own it skips the exit handlers, which would only wait for CUDA. A rank
/// must run them: MPICH takes leave of its launcher in one, which would else kill the other ranks.
[[noreturn]] void leave_ranks(int status);

/// Throws InputError with the complaint unless all ranks have the same description.
void require_agreement(const std::string& description, const std::string& complaint);

/// How the ranks stand to their devices.
struct DeviceSharing {
  /// What every rank can count on.
  double free_bytes = 0;
  DeviceRoute route = DeviceRoute::host;
};

/// Throws InputError if some ranks have a GPU and others do not.
DeviceSharing share_devices(const Executor& exec);

}  // namespace swell
