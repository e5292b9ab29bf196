#include "core/timer.hpp"

#include <exception>
#include <utility>

#include "core/error.hpp"

namespace swell {
namespace {

constexpr std::size_t no_row = -1;

struct Row {
  Timing timing;
  std::size_t parent;
};

thread_local std::vector<Row> rows;
thread_local std::size_t running_row = no_row;

std::size_t find_or_add_row(const char* name) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].parent == running_row && rows[row].timing.name == name) return row;
  }
  const int depth = running_row == no_row ? 0 : rows[running_row].timing.depth + 1;
  rows.push_back({{.name = name, .depth = depth}, running_row});
  return rows.size() - 1;
}

void append_children(std::size_t parent, std::vector<Timing>& table) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].parent != parent) continue;
    table.push_back(rows[row].timing);
    append_children(row, table);
  }
}

}  // namespace

Timer::Timer(Executor exec, const char* name) : exec_{std::move(exec)} {
  exec_.synchronize();
  row_ = find_or_add_row(name);
  enclosing_row_ = std::exchange(running_row, row_);
  start_ = std::chrono::steady_clock::now();
}

Timer::~Timer() {
  running_row = enclosing_row_;
  try {
    exec_.synchronize();
  } catch (const DeviceError&) {
    return;  // A failed GPU stays failed, so the next call reports it.
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  rows[row_].timing.seconds += elapsed.count();
  rows[row_].timing.calls += 1;
}

std::vector<Timing> take_timings() {
  std::vector<Timing> table;
  append_children(no_row, table);
  rows.clear();
  return table;
}

}  // namespace swell
