// The table of pw.x's keywords, which drives parsing, validation and docs/keywords.md.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace swell::pw {

enum class Type { logical, integer, real, text };

enum class Role {
  /// Changes the physics, and is implemented.
  physics,
  /// Changes the physics, and is refused unless it has its default or is without effect.
  unsupported,
  /// Leaves the physics alone but is obeyed: paths, stopping rules, what is printed.
  honoured,
  /// Steers only pw.x's own algorithms or files.
  ignored,
  /// Has given way to a card, which the refusal spells out.
  superseded,
};

struct Keyword {
  /// One name, or several that share this entry, separated by blanks.
  std::string_view names;
  Type type{};
  Role role{};
  /// Empty if there is none, or if it takes a rule to find.
  std::string_view default_value;
  std::string_view description;

  /// The legal values, separated by blanks: "a|alias b !c", where c is not supported yet.
  std::string_view choices;
  /// What must hold for it to have an effect: "keyword" is not at its default, or "keyword=a|b".
  std::string_view condition;
  /// The number of elements of an array; 0 for a scalar.
  int length = 0;
  int n_subscripts = 0;
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  /// A copy with one member changed; the functions below are its readable forms.
  template <class T>
  constexpr Keyword with(T Keyword::*member, T value) const {
    Keyword changed = *this;
    changed.*member = value;
    return changed;
  }
  constexpr Keyword one_of(std::string_view list) const { return with(&Keyword::choices, list); }
  constexpr Keyword only_with(std::string_view cause) const {
    return with(&Keyword::condition, cause);
  }
  constexpr Keyword array(int size, int rank = 1) const {
    return with(&Keyword::length, size).with(&Keyword::n_subscripts, rank);
  }
  constexpr Keyword at_least(double least) const { return with(&Keyword::low, least); }
  constexpr Keyword within(double least, double most) const {
    return at_least(least).with(&Keyword::high, most);
  }
};

struct KeywordTable {
  /// In lower case, without the ampersand.
  std::string_view namelist;
  std::span<const Keyword> keywords;
};

std::span<const KeywordTable> keyword_tables();

/// These ignore case, and give null for an unknown name.
const KeywordTable* find_namelist(std::string_view name);
const Keyword* find_keyword(const KeywordTable& table, std::string_view name);
const Keyword* find_keyword(std::string_view name);

/// The namelist that has this keyword, as "&SYSTEM"; empty if none has.
std::string home_of(std::string_view name);

struct Choice {
  /// The usual spelling comes first.
  std::vector<std::string_view> spellings;
  bool supported = true;
};

std::vector<Choice> choices_of(const Keyword& keyword);

}  // namespace swell::pw
