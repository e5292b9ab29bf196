// The ways in which a request can be wrong.
#pragma once

#include <stdexcept>
#include <string>

namespace swell {

/// A place in one of the user's files. Line 0 stands for the whole file.
struct Location {
  std::string file;
  int line = 0;
};

/// "si.in:14", or "si.in" without a line.
std::string to_string(const Location& where);

/// Bad input or a refused request. The message gives the cause and the remedy.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error{message} {}
  InputError(const Location& where, const std::string& message);
};

/// A library call with mismatched shapes, or with data on the wrong device.
class ArgumentError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// A computation that met non-finite values or broke down.
class NumericalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The device is absent, out of memory or has failed.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace swell
