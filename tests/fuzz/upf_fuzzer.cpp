// Any text is read as a pseudopotential or refused with an InputError.
#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string_view>

#include "core/error.hpp"
#include "io/upf.hpp"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t capacity);

/// A file is nearly all tables, where a change does little. Most mutations therefore replace a
/// number that follows markup, such as a size, an index or an angular momentum.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t capacity, unsigned seed) {
  constexpr std::array numbers{"0",  "1",   "2",     "3",          "4",     "7",      "-1",
                               "40", "999", "99999", "2147483647", "1e300", "1e-300", "nan"};
  constexpr const char* digits = "0123456789";
  std::minstd_rand random{seed};
  std::string text{data, data + size};
  const auto n_marks =
      std::count_if(data, data + size, [](char c) { return c == '=' || c == '>'; });
  if (n_marks == 0 || random() % 3 == 0) return LLVMFuzzerMutate(data, size, capacity);

  std::size_t at = text.find_first_of("=>");
  for (auto skips = random() % n_marks; skips > 0; --skips) at = text.find_first_of("=>", at + 1);
  // Version 1 has no attributes, but short lines of numbers.
  for (auto lines = text[at] == '>' ? random() % 14 : 0; lines > 0; --lines) {
    at = std::min(text.find('\n', at + 1), size);
  }
  at = std::min(text.find_first_of(digits, at), size);
  text.replace(at, text.find_first_of(" \n\"<", at) - at, numbers[random() % numbers.size()]);
  return text.copy(reinterpret_cast<char*>(data), capacity);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    swell::parse_upf({data, data + size}, "fuzz.upf");
  } catch (const swell::InputError&) {
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
