#include "io/outcome.hpp"

#include <spdlog/spdlog.h>

#include <chrono>
#include <cstdlib>
#include <limits>
#include <optional>
#include <thread>
#include <utility>

#include "core/error.hpp"
#include "core/transport.hpp"
#include "io/launch.hpp"

namespace swell {
namespace {

bool is_in_lockstep = false;

/// Thrown once all ranks know of it. It is no std::exception, so that nothing else catches it.
struct Failure {
  ExitStatus status;
  std::string message;
};

[[noreturn]] void end_all_ranks(const Failure& failure) {
  const Communicator& all = all_ranks();
  if (all.processes().claim_last_word()) {
    spdlog::set_level(spdlog::level::err);
    spdlog::error("{} (on rank {} of {})", failure.message, all.rank(), all.size());
    // A launcher may drop what it has not passed on when the abort reaches it.
    std::this_thread::sleep_for(std::chrono::milliseconds{500});
  } else {
    std::this_thread::sleep_for(std::chrono::seconds{30});
  }
  all.processes().abort(static_cast<int>(failure.status));
  std::_Exit(static_cast<int>(failure.status));
}

/// The failure of the first rank that has one.
std::optional<Failure> compare_outcomes(const std::optional<Failure>& own) {
  const Communicator& all = all_ranks();
  if (all.is_alone()) return own;
  // In seconds. Outside the lockstep others may be busy with a large file, or starting their GPUs.
  const double patience = std::exchange(is_in_lockstep, false) ? 3 : 600;
  const std::optional<int> first = all.processes().least(
      own ? all.rank() : all.size(), own ? patience : std::numeric_limits<double>::infinity());
  if (!first) end_all_ranks(*own);
  if (*first == all.size()) return std::nullopt;
  const Failure known = own.value_or(Failure{});
  const auto messages = all.gather(std::vector(known.message.begin(), known.message.end()));
  Failure failure{all.from_all(known.status)[*first]};
  if (all.is_root()) failure.message.assign(messages[*first].begin(), messages[*first].end());
  return failure;
}

std::string placed(const std::string& file, const std::string& message) {
  return file.empty() || message.starts_with(file + ":") ? message : file + ": " + message;
}

}  // namespace

ExitStatus logging_errors(const std::string& file, const std::function<ExitStatus()>& action) {
  std::optional<Failure> failure;
  try {
    const ExitStatus status = action();
    await_other_ranks();
    return status;
  } catch (const Failure& of_another) {
    failure = of_another;
  } catch (const InputError& error) {
    failure = compare_outcomes(Failure{ExitStatus::refused, placed(file, error.what())});
  } catch (const std::bad_alloc&) {
    failure =
        compare_outcomes(Failure{ExitStatus::failed, placed(file, "the host ran out of memory.")});
  } catch (const std::exception& error) {
    failure = compare_outcomes(Failure{ExitStatus::failed, placed(file, error.what())});
  }
  spdlog::error("{}", failure->message);
  return failure->status;
}

void begin_lockstep() { is_in_lockstep = true; }

void await_other_ranks() {
  if (const std::optional<Failure> failure = compare_outcomes({})) throw Failure{*failure};
}

}  // namespace swell
