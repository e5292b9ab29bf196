#include "io/pw/keywords.hpp"

#include <map>

#include "io/pw/text.hpp"

namespace swell::pw {
namespace {

struct Entry {
  const KeywordTable* table = nullptr;
  const Keyword* keyword = nullptr;
};

/// No name appears in two namelists.
Entry look_up(std::string_view name) {
  static const auto index = [] {
    std::map<std::string, Entry> entries;
    for (const KeywordTable& table : keyword_tables()) {
      for (const Keyword& keyword : table.keywords) {
        for (const auto each : split(keyword.names)) entries[lower_case(each)] = {&table, &keyword};
      }
    }
    return entries;
  }();
  const auto found = index.find(lower_case(name));
  return found == index.end() ? Entry{} : found->second;
}

}  // namespace

const KeywordTable* find_namelist(std::string_view name) {
  for (const KeywordTable& table : keyword_tables()) {
    if (table.namelist == lower_case(name)) return &table;
  }
  return nullptr;
}

const Keyword* find_keyword(const KeywordTable& table, std::string_view name) {
  const Entry entry = look_up(name);
  return entry.table == &table ? entry.keyword : nullptr;
}

const Keyword* find_keyword(std::string_view name) { return look_up(name).keyword; }

std::string home_of(std::string_view name) {
  const KeywordTable* table = look_up(name).table;
  return table == nullptr ? "" : '&' + upper_case(table->namelist);
}

std::vector<Choice> choices_of(const Keyword& keyword) {
  std::vector<Choice> choices;
  for (const std::string_view word : split(keyword.choices)) {
    choices.push_back({split(word, "!|"), !word.starts_with('!')});
  }
  return choices;
}

}  // namespace swell::pw
