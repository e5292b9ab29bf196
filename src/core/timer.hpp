// Where a run's time goes.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "core/executor.hpp"

namespace swell {

struct Timing {
  std::string name;
  /// How many other timers were running around it.
  int depth = 0;
  double seconds = 0;
  long calls = 0;
};

/// Adds the time until the end of its scope, queued work included, to this thread's table.
class Timer {
 public:
  Timer(Executor exec, const char* name);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

 private:
  Executor exec_;
  std::size_t row_;
  std::size_t enclosing_row_;
  std::chrono::steady_clock::time_point start_;
};

/// Empties this thread's table and returns it, each row followed by those inside it.
std::vector<Timing> take_timings();

}  // namespace swell
