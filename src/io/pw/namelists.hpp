// The syntax of Fortran namelists. What the names mean is left to settings.hpp.
#pragma once

#include <string>
#include <vector>

#include "io/pw/diagnostics.hpp"
#include "io/pw/text.hpp"

namespace swell::pw {

struct Literal {
  std::string text;
  int line = 0;
  bool quoted = false;
  /// 3 in 3*0.5
  int repeat = 1;
  /// It follows a digit and a comma with no blank between, as 26 does in 10,26.
  bool may_be_decimals = false;

  /// The gap in "1.0,,3.0", which leaves its element as it was.
  bool is_null() const { return text.empty() && !quoted; }
};

/// name(subscript) = values
struct Assignment {
  std::string name;
  std::string subscript;
  std::vector<Literal> values;
  int line = 0;
};

struct Namelist {
  /// In lower case, without the ampersand.
  std::string name;
  std::vector<Assignment> assignments;
  int line = 0;
};

struct Sections {
  std::vector<Namelist> namelists;
  /// The lines outside them, less any free text above the first.
  std::vector<Line> card_lines;
};

Sections read_namelists(const std::vector<Line>& lines, const Diagnostics& diagnostics);

}  // namespace swell::pw
