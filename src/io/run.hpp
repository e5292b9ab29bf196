// From the names of input files to reports and result files.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/device_choice.hpp"
#include "io/input.hpp"
#include "io/launch.hpp"
#include "io/outcome.hpp"

namespace swell {

struct RunOptions {
  /// None stands for stdin.
  std::vector<std::string> files;
  InputOverrides overrides;
  DeviceChoice device = DeviceChoice::automatic;
  std::optional<std::string> json;
  /// In bytes, for each rank.
  std::optional<double> max_memory;
  /// As restart_mode = 'restart' does.
  bool restart = false;
  /// In seconds; by default checkpoints are spaced by their cost.
  std::optional<double> checkpoint_interval;
  /// Validate and print the sizes, but compute and write nothing.
  bool check_only = false;
  /// For a check: plans for so many ranks, and not for those that are running.
  std::optional<int> n_ranks;
  /// pw.x's -nk; 0 leaves the choice to swell.
  int n_pools = 0;
};

/// Runs each input, whatever becomes of the others, and returns the highest of their statuses.
/// Reports go to stdout and errors to the log. Throws InputError for options that cannot be met.
/// It takes over SIGTERM, SIGINT and SIGUSR1, and joins the other ranks of a launcher.
/// A GPU may still be starting on another thread on return, so end with leave_ranks.
ExitStatus run_inputs(const RunOptions& options);

}  // namespace swell
