// Any text is read as a job or refused with an InputError.
#include <cstdint>

#include "io/input.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    swell::read_job({data, data + size}, "fuzz.in", {.pseudo_dir = "/usr/share/espresso/pseudo"});
  } catch (const swell::InputError&) {
  }
  return 0;
}
