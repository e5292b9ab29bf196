#include "xc/functional.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace swell {
namespace {

using Words = std::vector<std::string>;

// pw.x's word for each value of the four enumerations, in their order.
constexpr std::array exchange_words{"NOX", "SLA"};
constexpr std::array correlation_words{"NOC", "PZ", "PW", "VWN", "LYP"};
constexpr std::array gradient_exchange_words{"NOGX", "PBX", "PSX",  "REVX", "HHNX", "B88",
                                             "GGX",  "WCX", "OPTX", "PW86", "B86B"};
constexpr std::array gradient_correlation_words{"NOGC", "PBC", "PSC", "P86", "GGC", "BLYP"};

struct ShortName {
  std::string_view name;
  std::string_view parts;
};

constexpr std::array<ShortName, 16> short_names{{
    {"PZ", "SLA PZ NOGX NOGC"},
    {"LDA", "SLA PZ NOGX NOGC"},
    {"PW", "SLA PW NOGX NOGC"},
    {"PBE", "SLA PW PBX PBC"},
    {"PBESOL", "SLA PW PSX PSC"},
    {"REVPBE", "SLA PW REVX PBC"},
    {"RPBE", "SLA PW HHNX PBC"},
    {"PW91", "SLA PW GGX GGC"},
    {"BLYP", "SLA LYP B88 BLYP"},
    {"OLYP", "NOX LYP OPTX BLYP"},
    {"BP", "SLA PZ B88 P86"},
    {"B88", "SLA PZ B88 NOGC"},
    {"WC", "SLA PW WCX PBC"},
    {"PW86PBE", "SLA PW PW86 PBC"},
    {"B86BPBE", "SLA PW B86B PBC"},
    {"PBC", "SLA PW NOGX PBC"},
}};

/// Kinds of functional that are not implemented, with words that give them away.
struct Family {
  std::string_view description;
  std::string_view words;
};

constexpr std::array<Family, 3> unsupported_families{{
    {"a non-local van der Waals functional", "VDW RVV10 VV10 VDW1 VDW2 W31C W32C WC6 BEEF"},
    {"a hybrid functional",
     "PBE0 PB0X HSE HSE06 B3LYP B3LP X3LYP X3LP HF OEP KLI GAUPBE GAUP BHAHLYP BHANDHLYP B86BPBEX "
     "SCAN0 AH"},
    {"a meta-GGA", "TPSS M06L TB09 SCAN SCA0 RSCAN R2SCAN META"},
}};

Words split(std::string_view text) {
  Words words(1);
  for (const unsigned char c : text) {
    if (std::isspace(c) != 0 || c == '-' || c == '+') {
      words.emplace_back();
    } else {
      words.back() += static_cast<char>(std::toupper(c));
    }
  }
  std::erase(words, "");
  return words;
}

template <class Container>
bool contains(const Container& words, const std::string& word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

[[noreturn]] void refuse(const std::string& text, const std::string& reason) {
  std::string names;
  for (const ShortName& entry : short_names) names += std::string{entry.name} + ", ";
  throw InputError{fmt::format(
      "the functional '{}' {}. Use {}or a list of their parts, such as 'SLA PW PBX PBC'.", text,
      reason, names)};
}

void require_known_words(const std::string& text, const Words& words) {
  for (const Family& family : unsupported_families) {
    for (const std::string& word : split(family.words)) {
      if (!contains(words, word)) continue;
      refuse(text, fmt::format("is {}, which is not supported", family.description));
    }
  }
  for (const std::string& word : words) {
    if (!contains(exchange_words, word) && !contains(correlation_words, word) &&
        !contains(gradient_exchange_words, word) && !contains(gradient_correlation_words, word)) {
      refuse(text, words.size() == 1 ? "is not supported" : "has the unsupported part " + word);
    }
  }
}

/// Replaces a short name by its parts, and the part PBE by the two corrections that it stands for.
Words spelt_out(Words words) {
  for (const ShortName& entry : short_names) {
    if (words.size() == 1 && words[0] == entry.name) return split(entry.parts);
  }
  if (std::erase(words, "PBE") > 0) words.insert(words.end(), {"PBX", "PBC"});
  return words;
}

/// The one of `choices` that is among the words, or else the first, which means none.
template <std::size_t N>
std::size_t choose(const std::array<const char*, N>& choices, const Words& words,
                   const std::string& text) {
  std::optional<std::size_t> chosen;
  for (std::size_t i = 0; i < N; ++i) {
    if (!contains(words, choices[i])) continue;
    if (chosen) refuse(text, fmt::format("has both {} and {}", choices[*chosen], choices[i]));
    chosen = i;
  }
  return chosen.value_or(0);
}

std::string shortest_name(const std::string& parts) {
  for (const ShortName& entry : short_names) {
    if (entry.parts == parts) return std::string{entry.name};
  }
  return parts;
}

}  // namespace

Functional parse_functional(const std::string& text) {
  const Words words = spelt_out(split(text));
  require_known_words(text, words);
  const std::size_t x = choose(exchange_words, words, text);
  const std::size_t c = choose(correlation_words, words, text);
  const std::size_t gx = choose(gradient_exchange_words, words, text);
  const std::size_t gc = choose(gradient_correlation_words, words, text);

  // pw.x takes a lone 'VWN' to mean correlation without exchange, which nobody intends.
  if (x == 0 && !contains(words, "NOX")) refuse(text, "names no local exchange (SLA, or NOX)");
  // And it finds the local correlations LYP and PW inside the words BLYP and PW86.
  if (c == 0 && !contains(words, "NOC") && (gx != 0 || gc != 0)) {
    refuse(text, "names no local correlation (PZ, PW, VWN, LYP, or NOC)");
  }

  return {shortest_name(fmt::format("{} {} {} {}", exchange_words[x], correlation_words[c],
                                    gradient_exchange_words[gx], gradient_correlation_words[gc])),
          static_cast<LocalExchange>(x), static_cast<LocalCorrelation>(c),
          static_cast<GradientExchange>(gx), static_cast<GradientCorrelation>(gc)};
}

}  // namespace swell
