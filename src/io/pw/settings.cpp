#include "io/pw/settings.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/types.hpp"
#include "io/pw/numbers.hpp"

namespace swell::pw {
namespace {

const Keyword& known_keyword(std::string_view name) {
  const Keyword* keyword = find_keyword(name);
  if (keyword == nullptr) throw ArgumentError{fmt::format("{} is not in the keyword table", name)};
  return *keyword;
}

[[noreturn]] void reject_namelist(const Namelist& namelist, const Diagnostics& diagnostics) {
  std::vector<std::string_view> names;
  for (const KeywordTable& table : keyword_tables()) names.push_back(table.namelist);
  diagnostics.fail(namelist.line, "{} is not a namelist of pw.x.{} The namelists are {}.",
                   shown("&" + namelist.name), suggestion(namelist.name, names), join(names));
}

[[noreturn]] void reject_keyword(const Assignment& assignment, std::string_view namelist,
                                 const Diagnostics& diagnostics) {
  const std::string& name = assignment.name;
  if (!home_of(name).empty()) {
    diagnostics.fail(assignment.line, "{} does not belong in {}. Move it to {}.", name, namelist,
                     home_of(name));
  }
  std::vector<std::string_view> names;
  for (const KeywordTable& table : keyword_tables()) {
    for (const Keyword& keyword : table.keywords) {
      for (const std::string_view each : split(keyword.names)) names.push_back(each);
    }
  }
  const auto match = closest(name, names);
  const std::string remedy = !match ? "docs/keywords.md lists them all."
                             : home_of(*match) == namelist
                                 ? fmt::format("Did you mean {}?", *match)
                                 : fmt::format("Did you mean {}, in {}?", *match, home_of(*match));
  diagnostics.fail(assignment.line, "{} is not a keyword of {}. {}", shown(name), namelist, remedy);
}

/// The elements that an assignment may fill.
struct Elements {
  int first = 1;
  int last = 1;
};

Elements elements_of(const Keyword& keyword, const Assignment& assignment,
                     const Diagnostics& diagnostics) {
  const std::string_view subscript = assignment.subscript;
  // subscripts_of tells apart the elements of an array with several subscripts.
  if (subscript.empty() || keyword.n_subscripts > 1) return {1, std::max(keyword.length, 1)};
  if (keyword.length == 0) {
    diagnostics.fail(assignment.line, "{} is not an array. Remove the subscript.", assignment.name);
  }
  const auto bound = [&](std::string_view word, int if_absent) {
    const auto index = trim(word).empty() ? if_absent : parse_integer(trim(word));
    if (!index || *index < 1 || *index > keyword.length) {
      diagnostics.fail(assignment.line, "{} has the subscript {}. Use one from 1 to {}.",
                       assignment.name, shown(subscript), keyword.length);
    }
    return *index;
  };
  const std::size_t colon = subscript.find(':');
  const std::string_view last = colon == std::string_view::npos ? "" : subscript.substr(colon + 1);
  return {bound(subscript.substr(0, colon), 1), bound(last, keyword.length)};
}

/// A list of values runs along the first subscript.
std::vector<int> subscripts_of(const Keyword& keyword, const Assignment& assignment, int offset,
                               const Diagnostics& diagnostics) {
  std::vector<int> subscripts;
  for (const std::string_view word : split(assignment.subscript, ", ")) {
    subscripts.push_back(parse_integer(word.substr(0, word.find(':'))).value_or(0));
  }
  const bool has_later_range =
      assignment.subscript.find(':', assignment.subscript.find(',')) != std::string::npos;
  if (std::ssize(subscripts) != keyword.n_subscripts || has_later_range ||
      *std::min_element(subscripts.begin(), subscripts.end()) < 1) {
    diagnostics.fail(assignment.line, "{} has the subscript {}. Write {} whole numbers from 1 on.",
                     assignment.name, shown(assignment.subscript), keyword.n_subscripts);
  }
  subscripts[0] += offset;
  return subscripts;
}

/// pw.x reads celldm(1) = 10,26 as two elements, which is hardly ever what was meant.
void reject_decimal_comma(const Assignment& assignment, const Diagnostics& diagnostics) {
  const std::vector<Literal>& values = assignment.values;
  const auto has_point = [](const Literal& each) {
    return each.text.find('.') != std::string::npos;
  };
  for (std::size_t i = 1; i < values.size(); ++i) {
    const bool in_longer_list =
        values[i - 1].may_be_decimals || (i + 1 < values.size() && values[i + 1].may_be_decimals);
    if (!values[i].may_be_decimals || in_longer_list) continue;
    if (has_point(values[i - 1]) || has_point(values[i])) continue;
    diagnostics.fail(values[i].line,
                     "{} = {} seems to have a decimal comma. Write a point, or a blank between two "
                     "numbers.",
                     assignment.name, shown(values[i - 1].text + "," + values[i].text));
  }
}

}  // namespace

Settings::Settings(const std::vector<Namelist>& namelists, Diagnostics& diagnostics)
    : diagnostics_{diagnostics} {
  for (const Namelist& namelist : namelists) read(namelist);
  check_all();
}

void Settings::read(const Namelist& namelist) {
  if (namelist.assignments.empty()) return;
  const KeywordTable* table = find_namelist(namelist.name);
  if (table == nullptr) reject_namelist(namelist, diagnostics_);
  const std::string title = '&' + upper_case(namelist.name);
  if (!namelist_lines_.emplace(title, namelist.line).second) {
    diagnostics_.fail(namelist.line, "{} is given twice, first on line {}. Merge the two.", title,
                      namelist_lines_[title]);
  }
  for (const Assignment& assignment : namelist.assignments) {
    const Keyword* keyword = find_keyword(*table, assignment.name);
    if (keyword == nullptr) reject_keyword(assignment, title, diagnostics_);
    assign(*keyword, assignment);
  }
}

void Settings::assign(const Keyword& keyword, const Assignment& assignment) {
  const std::string& name = assignment.name;
  if (keyword.type == Type::real) reject_decimal_comma(assignment, diagnostics_);
  if (std::all_of(assignment.values.begin(), assignment.values.end(),
                  [](const Literal& literal) { return literal.is_null(); })) {
    diagnostics_.warn(assignment.line, "{} has no value after its '=' and is ignored.", name);
  }
  const Elements elements = elements_of(keyword, assignment, diagnostics_);
  Index next = elements.first;
  for (const Literal& literal : assignment.values) {
    const Index first = std::exchange(next, next + literal.repeat);
    if (literal.is_null()) continue;
    if (next - 1 > elements.last) {
      diagnostics_.fail(literal.line,
                        "{} is one value too many for {}. Look for a missing '=' or quote, and "
                        "write plain numbers, without units or arithmetic.",
                        shown(literal.text), name);
    }
    for (int element = static_cast<int>(first); element < next; ++element) {
      const std::string subscript = keyword.n_subscripts == 1 ? fmt::format("({})", element) : "";
      const bool is_plain =
          !literal.quoted && (parse_real(literal.text) || parse_logical(literal.text));
      std::string statement =
          fmt::format("{}{} = {}", name, subscript, is_plain ? literal.text : shown(literal.text));
      Value value = convert(keyword, literal, statement);
      if (keyword.n_subscripts > 1 && is_default(keyword, value)) continue;
      if (keyword.n_subscripts > 1 && keyword.role == Role::physics) {
        entries_.push_back({name, subscripts_of(keyword, assignment, element - 1, diagnostics_),
                            std::get<double>(value), literal.line});
      }
      given_[lower_case(name)][element] = {std::move(value), std::move(statement), literal.line};
    }
  }
}

Settings::Value Settings::convert(const Keyword& keyword, const Literal& literal,
                                  const std::string& statement) const {
  if (keyword.type == Type::text) return literal.text;
  if (keyword.type == Type::logical) {
    const auto truth = parse_logical(literal.text);
    if (!truth) diagnostics_.fail(literal.line, "{}: write .true. or .false.", statement);
    return *truth;
  }
  const auto number = parse_real(literal.text);
  if (keyword.type == Type::integer && !parse_integer(literal.text)) {
    diagnostics_.fail(literal.line, "{}: write a whole number of up to nine digits.", statement);
  }
  if (!number)
    diagnostics_.fail(literal.line, "{}: write a number such as 1.5 or 1d-8.", statement);
  return *number;
}

void Settings::check(const Keyword& keyword, Given& given) const {
  const double* number = std::get_if<double>(&given.value);
  if (number != nullptr && (*number < keyword.low || *number > keyword.high)) {
    const bool too_low = *number < keyword.low;
    diagnostics_.fail(given.line, "{} is out of range. Use at {} {}.", given.statement,
                      too_low ? "least" : "most", too_low ? keyword.low : keyword.high);
  }
  if (!keyword.choices.empty()) choose(keyword, given);
  if (keyword.role == Role::unsupported && !is_default(keyword, given.value)) {
    const std::string cause = lower_case(leading_name(keyword.condition));
    const std::string setting =
        is_given(cause) ? " with " + given_.at(cause).begin()->second.statement : "";
    diagnostics_.fail(given.line, "{}{} is not supported yet ({}). Remove it to run without it.",
                      given.statement, setting, keyword.description);
  }
}

/// Checks a choice, and replaces an alias by the usual spelling.
void Settings::choose(const Keyword& keyword, Given& given) const {
  const bool is_text = keyword.type == Type::text;
  const std::string word = is_text ? lower_case(std::get<std::string>(given.value))
                                   : std::to_string(std::lround(std::get<double>(given.value)));
  std::vector<std::string_view> all;
  std::vector<std::string_view> supported;
  bool is_known = false;
  for (const Choice& choice : choices_of(keyword)) {
    const auto& spellings = choice.spellings;
    all.insert(all.end(), spellings.begin(), spellings.end());
    if (choice.supported) supported.push_back(spellings[0]);
    if (std::find(spellings.begin(), spellings.end(), word) == spellings.end()) continue;
    is_known = true;
    if (!choice.supported) continue;
    if (is_text) given.value = std::string{spellings[0]};
    return;
  }
  diagnostics_.fail(given.line, "{} is {}.{} swell accepts {}.", given.statement,
                    is_known ? "not supported yet" : "not a value that pw.x knows",
                    is_known || !is_text ? "" : suggestion(word, all), join(supported));
}

/// In the order of the table, where a condition comes before the keywords that depend on it.
void Settings::check_all() {
  for (const KeywordTable& table : keyword_tables()) {
    for (const Keyword& keyword : table.keywords) {
      for (const std::string_view name : split(keyword.names)) {
        const auto found = given_.find(lower_case(name));
        if (found == given_.end() || !has_effect(keyword)) continue;
        for (auto& [element, given] : found->second) check(keyword, given);
      }
    }
  }
}

bool Settings::has_effect(const Keyword& keyword) const {
  const std::vector<std::string_view> words = split(keyword.condition, "=|");
  if (words.size() < 2) return words.empty() || is_set(words[0]);
  return std::find(words.begin() + 1, words.end(), lower_case(text(words[0]))) != words.end();
}

bool Settings::is_default(const Keyword& keyword, const Value& value) const {
  if (keyword.type == Type::text) {
    const auto& word = std::get<std::string>(value);
    return word.empty() || lower_case(word) == lower_case(keyword.default_value);
  }
  return !keyword.default_value.empty() && value == default_of(keyword);
}

Settings::Value Settings::default_of(const Keyword& keyword) const {
  return convert(keyword, {.text = std::string{keyword.default_value}}, "a default");
}

bool Settings::is_set(std::string_view name) const {
  const Keyword& keyword = known_keyword(name);
  const auto found = given_.find(lower_case(name));
  return found != given_.end() &&
         std::any_of(found->second.begin(), found->second.end(),
                     [&](const auto& entry) { return !is_default(keyword, entry.second.value); });
}

int Settings::line(std::string_view name) const {
  const auto found = given_.find(lower_case(name));
  if (found != given_.end()) return found->second.begin()->second.line;
  const auto namelist = namelist_lines_.find(home_of(name));
  return namelist == namelist_lines_.end() ? 0 : namelist->second;
}

Settings::Value Settings::value(std::string_view name) const {
  const Keyword& keyword = known_keyword(name);
  const auto found = given_.find(lower_case(name));
  if (found != given_.end()) return found->second.begin()->second.value;
  if (keyword.default_value.empty() && keyword.type != Type::text) {
    diagnostics_.fail(line(name), "{} is missing ({}). Set it in {}.", name, keyword.description,
                      home_of(name));
  }
  return default_of(keyword);
}

bool Settings::logical(std::string_view name) const { return std::get<bool>(value(name)); }
int Settings::integer(std::string_view name) const { return static_cast<int>(real(name)); }
double Settings::real(std::string_view name) const { return std::get<double>(value(name)); }
std::string Settings::text(std::string_view name) const {
  return std::get<std::string>(value(name));
}

std::vector<Settings::Entry> Settings::entries(std::string_view name) const {
  std::vector<Entry> found = entries_;
  std::erase_if(found,
                [&](const Entry& entry) { return lower_case(entry.name) != lower_case(name); });
  return found;
}

std::vector<double> Settings::reals(std::string_view name) const {
  std::vector<double> values(known_keyword(name).length);
  const auto found = given_.find(lower_case(name));
  if (found == given_.end()) return values;
  for (const auto& [element, given] : found->second) {
    values[element - 1] = std::get<double>(given.value);
  }
  return values;
}

}  // namespace swell::pw
