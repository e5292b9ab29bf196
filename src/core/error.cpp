#include "core/error.hpp"

namespace swell {

std::string to_string(const Location& where) {
  return where.line > 0 ? where.file + ":" + std::to_string(where.line) : where.file;
}

InputError::InputError(const Location& where, const std::string& message)
    : std::runtime_error{to_string(where) + ": " + message} {}

}  // namespace swell
