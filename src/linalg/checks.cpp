#include "linalg/checks.hpp"

#include <string>

#include "core/error.hpp"

namespace swell::linalg {
namespace {

std::string describe(detail::Shape shape) {
  std::string text;
  for (const Index extent : shape) text += (text.empty() ? "" : "×") + std::to_string(extent);
  return text;
}

[[noreturn]] void refuse(const char* function, const std::string& complaint) {
  throw ArgumentError{function + (": " + complaint)};
}

}  // namespace

void require(const char* function, bool condition, const char* complaint) {
  if (!condition) refuse(function, complaint);
}

void detail::throw_wrong_device(const char* function, const Executor& exec, const char* name) {
  const std::string place = exec.is_gpu() ? " is in host memory, but the executor is a GPU"
                                          : " is in GPU memory, but the executor is the CPU";
  refuse(function, name + place);
}

void detail::throw_wrong_shape(const char* function, const char* name, Shape shape,
                               Shape expected) {
  refuse(function, name + (" is " + describe(shape)) + ", but must be " + describe(expected));
}

void detail::throw_mismatch(const char* function, const char* a_name, Shape a, const char* b_name,
                            Shape b) {
  refuse(function,
         a_name + (" (" + describe(a)) + ") does not match " + b_name + " (" + describe(b) + ")");
}

}  // namespace swell::linalg
