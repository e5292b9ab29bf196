#include "io/stop_signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>

namespace swell {
namespace {

std::atomic<const char*> arrived{nullptr};

void note_signal(int number) {
  arrived = number == SIGINT ? "SIGINT" : number == SIGTERM ? "SIGTERM" : "SIGUSR1";
  if (number != SIGINT) return;
  constexpr std::string_view notice = "swell: stopping after this step; Ctrl-\\ quits at once.\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, notice.data(), notice.size());
}

}  // namespace

void catch_stop_signals() {
  for (const int number : {SIGTERM, SIGINT, SIGUSR1}) std::signal(number, note_signal);
}

const char* stop_signal() { return arrived; }

}  // namespace swell
