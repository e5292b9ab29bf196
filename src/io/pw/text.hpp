// Lines and words, as people type and paste them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace swell::pw {

struct Line {
  std::string text;
  int number = 0;
  /// What followed the text, from its ! or # on.
  std::string comment;
};

/// The lines that are not empty once comments are gone. Outside quoted strings, tabs and
/// typographic quotes, dashes and spaces become their plain ASCII forms.
std::vector<Line> clean_lines(std::string_view text);

/// The string that opens at `text[position]`, which moves past its closing quote. A doubled quote
/// stands for one. Nothing if it is not closed.
std::optional<std::string> take_quoted(std::string_view text, std::size_t& position);

inline bool is_quote(char c) { return c == '\'' || c == '"'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
std::string_view trim(std::string_view text);
/// The pieces between any of the `separators`, without empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " ");
std::string join(const std::vector<std::string_view>& words, std::string_view separator = ", ");
/// The letters, digits and underscores with which `text` begins.
std::string_view leading_name(std::string_view text);

/// The candidate that `word` most likely misspells, ignoring case, if any is close.
std::optional<std::string_view> closest(std::string_view word,
                                        const std::vector<std::string_view>& candidates);

}  // namespace swell::pw
