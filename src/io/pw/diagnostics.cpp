#include "io/pw/diagnostics.hpp"

#include "io/pw/text.hpp"

namespace swell::pw {

void Diagnostics::raise(int line, fmt::string_view message, fmt::format_args arguments) const {
  throw InputError{location(line), fmt::vformat(message, arguments)};
}

void Diagnostics::record(int line, fmt::string_view message, fmt::format_args arguments) {
  constexpr std::size_t max_warnings = 100;
  if (warnings_.size() == max_warnings) return;
  warnings_.push_back(to_string(location(line)) + ": " + fmt::vformat(message, arguments));
}

std::string shown(std::string_view text) {
  constexpr std::size_t max_length = 60;
  const auto continues_character = [](char byte) { return (byte & 0xc0) == 0x80; };
  std::size_t length = std::min(text.size(), max_length);
  while (length > 0 && length < text.size() && continues_character(text[length])) --length;
  std::string excerpt{text.substr(0, length)};
  for (char& c : excerpt) c = static_cast<unsigned char>(c) < ' ' ? '?' : c;
  return "'" + excerpt + (length < text.size() ? "...'" : "'");
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& candidates) {
  const auto match = closest(word, candidates);
  return match ? fmt::format(" Did you mean {}?", *match) : "";
}

}  // namespace swell::pw
