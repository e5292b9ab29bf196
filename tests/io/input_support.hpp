// A small input, and ways to vary it.
#pragma once

#include <gmock/gmock.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "io/input.hpp"

namespace swell::test {

inline constexpr std::string_view silicon_input = R"(&control
  calculation = 'scf'
/
&system
  ibrav = 2
  celldm(1) = 10.26
  nat = 2
  ntyp = 1
  ecutwfc = 12.0
/
&electrons
  conv_thr = 1.0e-10
/
ATOMIC_SPECIES
  Si 28.085 gth-lda
ATOMIC_POSITIONS crystal
  Si 0.00 0.00 0.00
  Si 0.25 0.27 0.24
K_POINTS automatic
  2 2 2 0 0 0
)";

/// Replaces every `from` by `to`.
struct Edit {
  std::string_view from;
  std::string_view to;
};

inline std::string silicon_with(std::initializer_list<Edit> edits) {
  std::string text{silicon_input};
  for (const auto& [from, to] : edits) {
    EXPECT_NE(text.find(from), std::string::npos) << "nothing to replace: " << from;
    for (std::size_t i = 0; (i = text.find(from, i)) != std::string::npos; i += to.size()) {
      text.replace(i, from.size(), to);
    }
  }
  return text;
}

inline Job read_silicon(std::initializer_list<Edit> edits = {},
                        const InputOverrides& overrides = {}) {
  return read_job(silicon_with(edits), "si.in", overrides);
}

}  // namespace swell::test
