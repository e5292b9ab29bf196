#include "core/gpu_twin.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>
#include <string>

#include "core/error.hpp"

namespace swell {

void* find_in_twin(void* function, const char* symbol) {
  Dl_info origin{};
  if (dladdr(function, &origin) == 0 || origin.dli_sname == nullptr) {
    throw std::logic_error{"a function with a GPU twin must be exported from a shared library"};
  }
  std::filesystem::path twin = origin.dli_fname;
  twin.replace_filename(twin.stem().string() + "_cuda.so");
  if (!std::filesystem::exists(twin)) throw DeviceError{"swell was built without CUDA"};
  void* library = dlopen(twin.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) throw DeviceError{std::string{"cannot load CUDA: "} + dlerror()};

  // dlsym also searches the twin's dependencies, where it would find the CPU's version.
  void* found = dlsym(library, symbol != nullptr ? symbol : origin.dli_sname);
  if (found == nullptr || found == function) {
    throw std::logic_error{twin.string() + " lacks " + origin.dli_sname};
  }
  return found;
}

void* find_in_module(const char* module, const char* symbol) {
  Dl_info origin{};
  dladdr(reinterpret_cast<void*>(&find_in_module), &origin);
  const auto path = std::filesystem::path{origin.dli_fname}.replace_filename(module);
  if (!std::filesystem::exists(path)) throw DeviceError{path.string() + " was not built"};
  // MPI's own plug-ins look for its symbols among the global ones.
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) throw DeviceError{dlerror()};
  return dlsym(library, symbol);
}

}  // namespace swell
