#include "io/pw/text.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace swell::pw {
namespace {

constexpr auto npos = std::string_view::npos;

/// A character as it is stored, and the ASCII that it stands for.
struct Glyph {
  std::string_view bytes;
  std::string_view plain;
};

constexpr auto typography = std::to_array<Glyph>({
    {"\t", " "},     {"\f", " "},     {"\u00a0", " "}, {"\u2002", " "}, {"\u2003", " "},
    {"\u2007", " "}, {"\u2009", " "}, {"\u202f", " "}, {"\u3000", " "}, {"\ufeff", ""},
    {"\u200b", ""},  {"\u2060", ""},  {"\u00ad", ""},  {"\x1a", ""},    {"‘", "'"},
    {"’", "'"},      {"‚", "'"},      {"′", "'"},      {"´", "'"},      {"`", "'"},
    {"“", "\""},     {"”", "\""},     {"„", "\""},     {"″", "\""},     {"−", "-"},
    {"–", "-"},      {"—", "-"},      {"‐", "-"},      {"‑", "-"},      {"‒", "-"},
    {"，", ","},     {"＝", "="},     {"（", "("},     {"）", ")"},     {"！", "!"},
});

Glyph first_glyph(std::string_view text) {
  if (!is_letter(text[0]) && !is_digit(text[0])) {
    for (const Glyph& glyph : typography) {
      if (text.starts_with(glyph.bytes)) return glyph;
    }
  }
  return {text.substr(0, 1), text.substr(0, 1)};
}

bool ends_value(std::string_view rest) {
  return rest.empty() || first_glyph(rest).plain.find_first_not_of(" ,;/!#&") == npos;
}

/// Where the string whose contents begin `text` is closed. A plain quote is preferred to a
/// typographic one, which may be an apostrophe inside the string.
std::size_t closing_quote(std::string_view text, std::string_view quote) {
  constexpr std::size_t max_length = 4096;
  std::size_t typographic = npos;
  for (std::size_t i = 0; i < std::min(text.size(), max_length); ++i) {
    const Glyph glyph = first_glyph(text.substr(i));
    if (glyph.plain != quote) continue;
    const std::string_view rest = text.substr(i + glyph.bytes.size());
    if (glyph.bytes != quote) {
      if (typographic == npos && ends_value(rest)) typographic = i;
    } else if (rest.starts_with(quote)) {
      ++i;
    } else {
      const bool opens_another = !ends_value(rest) || text.substr(0, i).find('=') != npos;
      return typographic != npos && opens_another ? typographic : i;
    }
  }
  return typographic;
}

Line clean_line(std::string_view text, int number) {
  std::string line;
  while (!text.empty()) {
    const Glyph glyph = first_glyph(text);
    if (glyph.plain == "!" || glyph.plain == "#") break;
    line += glyph.plain;
    text.remove_prefix(glyph.bytes.size());
    if (glyph.plain != "'" && glyph.plain != "\"") continue;
    const std::size_t end = closing_quote(text, glyph.plain);
    line += text.substr(0, end);
    if (end == npos) break;
    line += glyph.plain;
    text.remove_prefix(end + first_glyph(text.substr(end)).bytes.size());
  }
  return {std::string{trim(line)}, number, std::string{text}};
}

/// Insertions, deletions, substitutions and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> two_above = std::move(above);
    above = row;
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t substitution = above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, substitution});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::vector<Line> clean_lines(std::string_view text) {
  std::vector<Line> lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    Line line = clean_line(text.substr(0, end), number);
    if (!line.text.empty()) lines.push_back(std::move(line));
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  }
  return lines;
}

std::optional<std::string> take_quoted(std::string_view text, std::size_t& position) {
  const char quote = text[position];
  std::string contents;
  for (++position; position < text.size(); ++position) {
    if (text[position] == quote && (++position == text.size() || text[position] != quote)) {
      return contents;
    }
    contents += text[position];
  }
  return std::nullopt;
}

std::string lower_case(std::string_view text) {
  std::string result{text};
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
  return result;
}

std::string upper_case(std::string_view text) {
  std::string result{text};
  for (char& c : result) c = c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c;
  return result;
}

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first == npos ? "" : text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = text.find_first_not_of(separators); start != npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    pieces.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::string join(const std::vector<std::string_view>& words, std::string_view separator) {
  std::string text;
  for (const std::string_view word : words) text.append(text.empty() ? "" : separator).append(word);
  return text;
}

std::string_view leading_name(std::string_view text) {
  std::size_t n = 0;
  while (n < text.size() && (is_letter(text[n]) || is_digit(text[n]) || text[n] == '_')) ++n;
  return text.substr(0, n);
}

std::optional<std::string_view> closest(std::string_view word,
                                        const std::vector<std::string_view>& candidates) {
  const std::string lower = lower_case(word);
  std::optional<std::string_view> best;
  std::size_t too_far = std::min<std::size_t>(word.size() / 4, 2) + 2;
  for (const std::string_view candidate : candidates) {
    if (word.size() >= candidate.size() + too_far) continue;
    const std::size_t distance = edit_distance(lower, lower_case(candidate));
    if (distance < std::min(too_far, word.size())) {
      best = candidate;
      too_far = distance;
    }
  }
  return best;
}

}  // namespace swell::pw
