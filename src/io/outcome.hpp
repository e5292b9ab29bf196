// How a piece of work ends: with one status and one message, however many ranks share it.
#pragma once

#include <functional>
#include <string>

namespace swell {

enum class ExitStatus { done = 0, refused = 1, not_converged = 2, stopped = 3, failed = 4 };

/// Turns an exception from `action` into a line in the log and a status. A message that does not
/// start with `file` is given it.
///
/// All ranks return the status of the first that has failed. If the others do not join that one,
/// they are waiting for its data, so it logs its error and ends them all.
ExitStatus logging_errors(const std::string& file, const std::function<ExitStatus()>& action);

/// Within such an action: waits for the other ranks, and fails with them if any has failed. Call it
/// after steps that can fail on some ranks only, such as the root's work on files.
void await_other_ranks();

/// Until the ranks next await each other they exchange data all the time, so one that fails need
/// not wait long to learn whether the others have failed too.
void begin_lockstep();

}  // namespace swell
