#include "io/stop_signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>

namespace swell {
namespace {

std::atomic<int> arrived{0};
std::atomic<bool> speaks{true};

void note_signal(int number) {
  arrived = number;
  if (number != SIGINT || !speaks) return;
  constexpr std::string_view notice = "swell: stopping after this step; Ctrl-\\ quits at once.\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, notice.data(), notice.size());
}

}  // namespace

void catch_stop_signals(const Communicator& ranks) {
  speaks = ranks.is_root();
  for (const int number : {SIGTERM, SIGINT, SIGUSR1}) std::signal(number, note_signal);
}

const char* stop_signal(const Communicator& ranks) {
  for (const int number : ranks.from_all(arrived.load())) {
    if (number != 0) return number == SIGINT ? "SIGINT" : number == SIGTERM ? "SIGTERM" : "SIGUSR1";
  }
  return nullptr;
}

}  // namespace swell
