// The HDF5 file of a result or a checkpoint. docs/hdf5.md describes its layout, which is a promise:
// later versions may add to it, but never move, reshape or reinterpret anything.
#pragma once

#include <string>

#include "io/input.hpp"
#include "scf/results.hpp"

namespace swell {

inline constexpr int format_version = 1;

/// Replaces the file at `path` in one step, once the new one is on the disk.
void write_result_file(const std::string& path, const Job& job, const GroundState& state);

/// The summary, SCF history and contents of a file, all of whose checksums it tests.
/// Throws InputError for a foreign, damaged or newer one.
std::string inspect_result_file(const std::string& path);

}  // namespace swell
