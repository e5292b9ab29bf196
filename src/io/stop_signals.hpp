// SIGTERM, SIGINT and SIGUSR1 as requests to save and stop.
#pragma once

namespace swell {

/// From now on they no longer end the process.
void catch_stop_signals();

/// The name of the latest to have arrived, or null.
const char* stop_signal();

}  // namespace swell
