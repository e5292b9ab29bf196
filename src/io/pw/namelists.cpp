#include "io/pw/namelists.hpp"

#include <algorithm>

#include "io/pw/cards.hpp"
#include "io/pw/keywords.hpp"
#include "io/pw/numbers.hpp"

namespace swell::pw {
namespace {

constexpr auto npos = std::string_view::npos;

/// The name in "&name", or in the older "$name"; otherwise empty.
std::string marker_name(std::string_view text) {
  if (!text.starts_with('&') && !text.starts_with('$')) return "";
  std::string name = lower_case(leading_name(trim(text.substr(1))));
  return text[0] == '&' || name == "end" || find_namelist(name) != nullptr ? name : "";
}

class Reader {
 public:
  Reader(const std::vector<Line>& lines, const Diagnostics& diagnostics)
      : lines_{lines}, diagnostics_{diagnostics} {}

  Sections read() {
    while (next_line()) {
      while (at_namelist()) read_namelist();
      const bool is_preamble = sections_.namelists.empty() && sections_.card_lines.empty() &&
                               !opens_structure_card(rest_);
      const bool is_spare_end = rest_ == "/" || marker_name(rest_) == "end";
      if (is_preamble && (is_spare_end || (rest_.ends_with(" /") && rest_.find('=') != npos))) {
        diagnostics_.fail(
            line_,
            "this ends a namelist that was never opened. Start it with a line such as &CONTROL.");
      }
      if (rest_.empty() || is_preamble || is_spare_end) continue;
      sections_.card_lines.push_back({std::string{rest_}, line_, lines_[next_ - 1].comment});
    }
    return std::move(sections_);
  }

 private:
  bool next_line() {
    if (next_ == lines_.size()) return false;
    rest_ = lines_[next_].text;
    line_ = lines_[next_++].number;
    return true;
  }

  void skip(std::size_t count) { rest_ = trim(rest_.substr(count)); }
  void skip_marker() {
    skip(1);
    skip(leading_name(rest_).size());
  }
  bool at_line_start() const { return rest_.size() == lines_[next_ - 1].text.size(); }
  bool at_namelist() const {
    const std::string name = marker_name(rest_);
    return !name.empty() && name != "end";
  }

  void read_namelist() {
    Namelist namelist{.name = marker_name(rest_), .line = line_};
    skip_marker();
    while (!take_end()) {
      const bool ran_out = rest_.empty() && !next_line();
      if (ran_out || at_namelist() || (at_line_start() && opens_structure_card(rest_))) {
        diagnostics_.fail(namelist.line, "&{} is not closed before {}. End it with a '/'.",
                          upper_case(namelist.name),
                          ran_out ? "the end of the file" : shown(rest_));
      }
      if (!at_end()) read_item(namelist);
    }
    sections_.namelists.push_back(std::move(namelist));
  }

  bool at_end() const { return rest_.starts_with('/') || marker_name(rest_) == "end"; }

  bool take_end() {
    if (!at_end()) return false;
    const bool stands_first = at_line_start();
    rest_[0] == '/' ? skip(1) : skip_marker();
    if (rest_.empty() || rest_ == "," || at_namelist()) {
      if (rest_ == ",") skip(1);
    } else if (stands_first && rest_.find('=') == npos) {
      rest_ = {};
    } else {
      diagnostics_.fail(line_,
                        "the '/' in {} ends the namelist, but more follows. Put paths in quotes, "
                        "and write fractions as decimals.",
                        shown(lines_[next_ - 1].text));
    }
    return true;
  }

  /// A name with its '=', a comma or a value.
  void read_item(Namelist& namelist) {
    if (take_name(namelist)) return;
    const bool is_comma = rest_[0] == ',' || rest_[0] == ';';
    if (namelist.assignments.empty()) {
      if (!is_comma) fail_for_want_of_name();
      skip(1);
      return;
    }
    std::vector<Literal>& values = namelist.assignments.back().values;
    if (is_comma) {
      if (awaits_value_) values.push_back({.line = line_});
      skip(1);
    } else {
      values.push_back(take_literal());
    }
    awaits_value_ = is_comma;
  }

  [[noreturn]] void fail_for_want_of_name() const {
    diagnostics_.fail(line_, "cannot read {}. Write keyword = value, or start a comment with '!'.",
                      shown(lines_[next_ - 1].text));
  }

  bool take_name(Namelist& namelist) {
    if (!is_letter(rest_[0])) return false;
    const std::string_view name = leading_name(rest_);
    std::string_view after = trim(rest_.substr(name.size()));
    std::string_view subscript;
    if (after.starts_with('(')) {
      const std::size_t close = after.find(')');
      if (close == npos) fail_for_want_of_name();
      subscript = trim(after.substr(1, close - 1));
      after = trim(after.substr(close + 1));
    }
    if (!after.starts_with('=')) return false;
    namelist.assignments.push_back({std::string{name}, std::string{subscript}, {}, line_});
    rest_ = trim(after.substr(1));
    awaits_value_ = true;
    return true;
  }

  Literal take_literal() {
    Literal literal{.line = line_};
    const std::string_view line = lines_[next_ - 1].text;
    const std::size_t column = line.size() - rest_.size();
    literal.may_be_decimals =
        column >= 2 && is_digit(line[column - 2]) && line[column - 1] == ',' && is_digit(rest_[0]);

    const std::size_t star = rest_.find_first_not_of("0123456789");
    if (star != 0 && star != npos && rest_[star] == '*') {
      literal.repeat = parse_integer(rest_.substr(0, star)).value_or(0);
      if (literal.repeat == 0) fail_for_want_of_name();
      rest_.remove_prefix(star + 1);
    }

    std::size_t end = 0;
    literal.quoted = !rest_.empty() && is_quote(rest_[0]);
    if (literal.quoted) {
      const auto contents = take_quoted(rest_, end);
      if (!contents) diagnostics_.fail(line_, "a quote is not closed in {}.", shown(line));
      literal.text = trim(*contents);
    } else {
      end = std::min(rest_.find_first_of(" ,;/="), rest_.size());
      if (rest_.substr(end).starts_with('=')) fail_for_want_of_name();
      literal.text = rest_.substr(0, end);
    }
    skip(end);
    return literal;
  }

  const std::vector<Line>& lines_;
  const Diagnostics& diagnostics_;
  Sections sections_;
  std::size_t next_ = 0;
  /// What is left of the current line, and its number.
  std::string_view rest_;
  int line_ = 0;
  /// After an '=' or a comma, another comma marks a null value.
  bool awaits_value_ = false;
};

}  // namespace

Sections read_namelists(const std::vector<Line>& lines, const Diagnostics& diagnostics) {
  return Reader{lines, diagnostics}.read();
}

}  // namespace swell::pw
