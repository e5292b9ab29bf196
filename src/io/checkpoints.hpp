// When checkpoints are written.
#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "core/executor.hpp"
#include "io/input.hpp"
#include "scf/memory_plan.hpp"
#include "workflow/hooks.hpp"

namespace swell {

/// Roughly the size of a job's result file.
double result_bytes(const Job& job, const MemoryPlan& plan);

/// Spaces checkpoints by their cost. Times are in seconds from the start of the run.
class CheckpointPace {
 public:
  /// Until one has been timed, the disk is taken to be slow. An `interval` overrides the cost.
  CheckpointPace(double bytes, std::optional<double> interval);

  bool is_due(double now) const;
  void record(double began, double ended);

 private:
  std::optional<double> interval_;
  double cost_;
  double last_ = 0;
};

/// Answers RunHooks::offer_checkpoint.
class CheckpointWriter {
 public:
  CheckpointWriter(Executor exec, const Job& job, const MemoryPlan& plan,
                   std::optional<double> interval);

  /// A checkpoint that cannot be written is a warning: the run may yet finish.
  void offer(const std::function<Snapshot()>& fetch);

 private:
  double now() const;

  Executor exec_;
  const Job& job_;
  Communicator ranks_;
  CheckpointPace pace_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace swell
