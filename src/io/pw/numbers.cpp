#include "io/pw/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "io/pw/text.hpp"

namespace swell::pw {
namespace {

constexpr double invalid = std::numeric_limits<double>::quiet_NaN();

/// Lower case, with Fortran's exponent letter d as e.
std::string with_plain_exponents(std::string_view word) {
  std::string text = lower_case(word);
  std::replace(text.begin(), text.end(), 'd', 'e');
  return text;
}

/// Recursive descent. A syntax error gives NaN, which every operation hands on.
class Expression {
 public:
  explicit Expression(std::string_view text) : rest_{text} {}

  std::optional<double> value() {
    const double result = sum();
    return rest_.empty() && std::isfinite(result) ? std::optional{result} : std::nullopt;
  }

 private:
  bool take(char symbol) {
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  double sum() {
    double result = product();
    while (rest_.starts_with('+') || rest_.starts_with('-')) result += product();
    return result;
  }

  double product() {
    double result = factor();
    while (true) {
      if (take('*')) {
        result *= factor();
      } else if (take('/')) {
        result /= factor();
      } else {
        return result;
      }
    }
  }

  double factor() {
    if (take('-')) return -factor();
    if (take('+')) return factor();
    const double base = operand();
    if (!take('^')) return base;
    const double exponent = factor();
    return std::isnan(base + exponent) ? invalid : std::pow(base, exponent);
  }

  double operand() {
    if (take('(')) {
      const double inner = sum();
      return take(')') ? inner : invalid;
    }
    double number = invalid;
    const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number).ptr;
    rest_.remove_prefix(end - rest_.data());
    return std::isfinite(number) ? number : invalid;
  }

  std::string_view rest_;
};

}  // namespace

std::optional<double> parse_real(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  std::string text = with_plain_exponents(word);
  const std::size_t sign = text.find_first_of("+-", 1);
  if (sign != std::string::npos && text[sign - 1] != 'e') text.insert(sign, 1, 'e');
  double number = invalid;
  const char* const end = text.data() + text.size();
  const bool complete = std::from_chars(text.data(), end, number).ptr == end;
  return complete && std::isfinite(number) ? std::optional{number} : std::nullopt;
}

std::optional<int> parse_integer(std::string_view word) {
  const double number = parse_real(word).value_or(invalid);
  const bool whole = number == std::round(number);
  if (!whole || std::abs(number) > std::numeric_limits<int>::max()) return std::nullopt;
  return static_cast<int>(number);
}

std::optional<bool> parse_logical(std::string_view word) {
  if (word.starts_with('.')) word.remove_prefix(1);
  if (word.ends_with('.')) word.remove_suffix(1);
  const std::string name = lower_case(word);
  if (name == "t" || name == "true") return true;
  if (name == "f" || name == "false") return false;
  return std::nullopt;
}

std::optional<double> parse_arithmetic(std::string_view word) {
  constexpr std::size_t max_length = 256;  // Bounds the depth of the recursion.
  if (word.size() > max_length) return std::nullopt;
  const std::string text = with_plain_exponents(word);
  return Expression{text}.value();
}

}  // namespace swell::pw
