// What the HDF5 writer and reader share.
#pragma once

#include <hdf5.h>

#include "io/hdf5.hpp"

namespace swell::hdf5 {

using Dimensions = std::vector<hsize_t>;

[[noreturn]] inline void throw_last_error() {
  std::string reason = "unknown HDF5 error";
  const auto keep = [](unsigned /*depth*/, const H5E_error2_t* error, void* reason) -> herr_t {
    if (error->desc != nullptr) *static_cast<std::string*>(reason) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &reason);
  // A failed system call lists buffers and offsets around the one thing that a user can act on.
  const std::string lead = "error message = '";
  if (const auto at = reason.find(lead); at != std::string::npos) {
    reason.erase(0, at + lead.size());
    reason = reason.substr(0, reason.find('\''));
  }
  throw Error{reason};
}

/// The library's calls return a negative number when they fail.
template <class Result>
Result check(Result result) {
  if (result < 0) throw_last_error();
  return result;
}

/// Also stops the library from printing its errors. A file is complete before it gets its name, so
/// it needs no lock, which many parallel file systems would refuse.
inline Handle file_access() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle access{H5Pcreate(H5P_FILE_ACCESS)};
  check(H5Pset_file_locking(access, false, true));
  return access;
}

inline Handle space_of(const Dimensions& dimensions) {
  return Handle{H5Screate_simple(static_cast<int>(dimensions.size()), dimensions.data(), nullptr)};
}

template <class T>
Handle type_of() {
  if constexpr (is_complex<T>) {
    Handle type{H5Tcreate(H5T_COMPOUND, sizeof(T))};
    check(H5Tinsert(type, "r", 0, H5T_NATIVE_DOUBLE));
    check(H5Tinsert(type, "i", sizeof(double), H5T_NATIVE_DOUBLE));
    return type;
  } else if constexpr (std::is_same_v<T, double>) {
    return Handle{H5Tcopy(H5T_NATIVE_DOUBLE)};
  } else {
    return Handle{H5Tcopy(std::is_same_v<T, int> ? H5T_NATIVE_INT : H5T_NATIVE_INT16)};
  }
}

}  // namespace swell::hdf5
