// SIGTERM, SIGINT and SIGUSR1 as requests to save and stop.
#pragma once

#include "core/communicator.hpp"

namespace swell {

/// From now on they no longer end the process.
void catch_stop_signals(const Communicator& ranks);

/// The name of one that has arrived at any rank, or null.
const char* stop_signal(const Communicator& ranks);

}  // namespace swell
