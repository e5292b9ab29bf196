// The HDF5 file of a result or a checkpoint. docs/hdf5.md describes its layout, which is a promise:
// later versions may add to it, but never move, reshape or reinterpret anything.
#pragma once

#include <string>

#include "io/input.hpp"
#include "scf/results.hpp"
#include "workflow/hooks.hpp"

namespace swell {

inline constexpr int format_version = 1;

/// Replaces the file at `path` in one step, once the new one is on the disk. Throws WriteError.
void write_result_file(const std::string& path, const Job& job, const GroundState& state);

/// The same for a run that goes on.
void write_checkpoint_file(const std::string& path, const Job& job, const Snapshot& snapshot);

/// The summary, SCF history and contents of a file, all of whose checksums it tests.
/// Throws InputError for a foreign, damaged or newer one.
std::string inspect_result_file(const std::string& path);

}  // namespace swell
