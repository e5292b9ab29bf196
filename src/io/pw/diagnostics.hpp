// Errors and warnings about one input file.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace swell::pw {

class Diagnostics {
 public:
  explicit Diagnostics(std::string file) : file_{std::move(file)} {}

  Location location(int line) const { return {file_, line}; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Throws InputError. Line 0 stands for the whole file.
  template <class... Arguments>
  [[noreturn]] void fail(int line, fmt::format_string<Arguments...> message,
                         Arguments&&... arguments) const {
    raise(line, message, fmt::make_format_args(arguments...));
  }

  template <class... Arguments>
  void warn(int line, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
    record(line, message, fmt::make_format_args(arguments...));
  }

  /// Returns `step()`, giving its InputError a place in this file and a subject.
  template <class Step>
  auto blame(int line, std::string_view subject, const Step& step) const {
    try {
      return step();
    } catch (const InputError& error) {
      fail(line, "{}: {}", subject, error.what());
    }
  }

 private:
  [[noreturn]] void raise(int line, fmt::string_view message, fmt::format_args arguments) const;
  void record(int line, fmt::string_view message, fmt::format_args arguments);

  std::string file_;
  std::vector<std::string> warnings_;
};

/// The user's text for a message: in quotes, shortened, and without control characters.
std::string shown(std::string_view text);

/// " Did you mean X?" for the candidate that `word` misspells, or else nothing.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace swell::pw
