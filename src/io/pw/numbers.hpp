// Numbers and logicals as Fortran reads them, and the arithmetic that pw.x allows in positions.
#pragma once

#include <optional>
#include <string_view>

namespace swell::pw {

/// A finite number such as 12, .5, 1.d-8 or 1.0-8.
std::optional<double> parse_real(std::string_view word);
/// A whole number that fits an int, also when written as 8.0.
std::optional<int> parse_integer(std::string_view word);
/// T, .t., true, .TRUE. and their opposites.
std::optional<bool> parse_logical(std::string_view word);
/// The finite value of an expression with + − * / ^ and parentheses, such as 1/4-0.01.
std::optional<double> parse_arithmetic(std::string_view word);

}  // namespace swell::pw
