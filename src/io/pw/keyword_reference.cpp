// Writes docs/keywords.md from the table.
#include <fmt/format.h>

#include <cmath>

#include "io/input.hpp"
#include "io/pw/keywords.hpp"
#include "io/pw/text.hpp"

namespace swell {
namespace {

using namespace pw;

constexpr std::string_view introduction = R"(# Keywords

Every keyword of pw.x 7.5, and what swell does with it. [input.md](input.md) has the syntax and the cards.

| Class | Meaning |
|---|---|
| P | Changes the physics, and is implemented |
| P, refused | Changes the physics, and is not supported yet. Accepted at its default, or where it has no effect |
| H | Leaves the physics alone, and is honoured |
| I | Steers only pw.x's own algorithms or files. Accepted and ignored |

This page is generated from `src/io/pw/keyword_table.cpp`. After a change there, the test `Keywords.ReferencePageIsCurrent` writes the new page and says where.
)";

std::string code(const std::vector<std::string_view>& words, std::string_view separator = ", ") {
  return words.empty() ? "" : fmt::format("`{}`", join(words, fmt::format("`{}`", separator)));
}

std::string type_of(const Keyword& keyword) {
  constexpr const char* names[] = {"logical", "integer", "real", "string"};
  return names[static_cast<int>(keyword.type)] + std::string{keyword.length > 0 ? " array" : ""};
}

std::string_view class_of(const Keyword& keyword) {
  constexpr const char* names[] = {"P", "P, refused", "H", "I", "P, refused"};
  return names[static_cast<int>(keyword.role)];
}

std::string list_choices(const Keyword& keyword, bool supported, std::string_view heading) {
  std::string list;
  for (const Choice& choice : choices_of(keyword)) {
    if (choice.supported != supported) continue;
    list += (list.empty() ? "" : ", ") + code(choice.spellings, " = ");
  }
  return list.empty() ? "" : fmt::format(" {}: {}.", heading, list);
}

std::string meaning_of(const Keyword& keyword) {
  std::string text = fmt::format("{}.", keyword.description);
  text += list_choices(keyword, true, "Values") + list_choices(keyword, false, "Refused");
  if (std::isfinite(keyword.high)) {
    text += fmt::format(" From {} to {}.", keyword.low, keyword.high);
  } else if (std::isfinite(keyword.low)) {
    text += fmt::format(" At least {}.", keyword.low);
  }
  const std::vector<std::string_view> words = split(keyword.condition, "=|");
  if (!words.empty()) {
    text += fmt::format(" Acts only with `{}`{}{}.", words[0], words.size() > 1 ? " = " : "",
                        code({words.begin() + 1, words.end()}));
  }
  return text;
}

}  // namespace

std::string keyword_reference() {
  std::string page{introduction};
  for (const KeywordTable& table : keyword_tables()) {
    page += fmt::format("\n## &{}\n\n", upper_case(table.namelist));
    page += "| Keyword | Type | Default | Class | Meaning |\n|---|---|---|---|---|\n";
    for (const Keyword& keyword : table.keywords) {
      page +=
          fmt::format("| {} | {} | {} | {} | {} |\n", code(split(keyword.names)), type_of(keyword),
                      code(split(keyword.default_value)), class_of(keyword), meaning_of(keyword));
    }
  }
  return page;
}

}  // namespace swell
