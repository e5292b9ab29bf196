// The values of the keywords, checked against the table.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "io/pw/diagnostics.hpp"
#include "io/pw/keywords.hpp"
#include "io/pw/namelists.hpp"

namespace swell::pw {

/// A keyword's value, or else its default.
class Settings {
 public:
  /// One element of a real array with several subscripts, which count from 1.
  struct Entry {
    std::string name;
    std::vector<int> subscripts;
    double value = 0;
    int line = 0;
  };

  /// Refuses unknown keywords, bad values and what is not supported.
  Settings(const std::vector<Namelist>& namelists, Diagnostics& diagnostics);

  bool is_given(std::string_view name) const { return given_.contains(lower_case(name)); }
  /// Whether the input gives it, or any of its elements, a value other than the default.
  bool is_set(std::string_view name) const;
  /// Its line, or else its namelist's, or else 0.
  int line(std::string_view name) const;

  /// A keyword with neither a value nor a default is an InputError.
  bool logical(std::string_view name) const;
  int integer(std::string_view name) const;
  double real(std::string_view name) const;
  /// A choice comes in its usual spelling.
  std::string text(std::string_view name) const;
  /// A whole array, with 0 for those not given.
  std::vector<double> reals(std::string_view name) const;
  /// Those that the input gives, in its order.
  std::vector<Entry> entries(std::string_view name) const;

 private:
  using Value = std::variant<bool, double, std::string>;

  struct Given {
    Value value;
    /// "name(2) = value", for messages.
    std::string statement;
    int line = 0;
  };

  void read(const Namelist& namelist);
  void assign(const Keyword& keyword, const Assignment& assignment);
  Value convert(const Keyword& keyword, const Literal& literal, const std::string& statement) const;
  void check_all();
  void check(const Keyword& keyword, Given& given) const;
  void choose(const Keyword& keyword, Given& given) const;
  bool has_effect(const Keyword& keyword) const;
  bool is_default(const Keyword& keyword, const Value& value) const;
  Value default_of(const Keyword& keyword) const;
  Value value(std::string_view name) const;

  Diagnostics& diagnostics_;
  /// By name in lower case, then by element.
  std::map<std::string, std::map<int, Given>> given_;
  std::vector<Entry> entries_;
  /// By name, as "&SYSTEM".
  std::map<std::string, int> namelist_lines_;
};

}  // namespace swell::pw
