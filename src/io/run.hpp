// From the names of input files to reports and result files.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/device_choice.hpp"
#include "io/input.hpp"

namespace swell {

enum class ExitStatus { done = 0, refused = 1, not_converged = 2, stopped = 3, failed = 4 };

struct RunOptions {
  /// None stands for stdin.
  std::vector<std::string> files;
  InputOverrides overrides;
  DeviceChoice device = DeviceChoice::automatic;
  std::optional<std::string> json;
  /// In bytes.
  std::optional<double> max_memory;
  /// As restart_mode = 'restart' does.
  bool restart = false;
  /// In seconds; by default checkpoints are spaced by their cost.
  std::optional<double> checkpoint_interval;
  /// Validate and print the sizes, but compute and write nothing.
  bool check_only = false;
};

/// Runs each input, whatever becomes of the others, and returns the highest of their statuses.
/// Reports go to stdout and errors to the log. Throws InputError for options that cannot be met.
/// It takes over SIGTERM, SIGINT and SIGUSR1.
/// A GPU may still be starting on another thread on return, so leave by std::_Exit.
ExitStatus run_inputs(const RunOptions& options);

/// Turns an exception from `action` into a line in the log and a status. A message that does not
/// start with `file` is given it.
ExitStatus logging_errors(const std::string& file, const std::function<ExitStatus()>& action);

}  // namespace swell
