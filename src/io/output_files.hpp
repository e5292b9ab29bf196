// Where a run's results go, and how they get there without harm to other files.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace swell {

/// An absolute path without links, which is the same for every spelling of a file's name.
std::string resolved_path(const std::string& path);

/// Makes the folder and its parents, and proves that it takes new files. Throws InputError.
void prepare_folder(const std::string& folder);

/// Throws InputError unless a file can be written at `path`. It changes nothing.
void require_writable(const std::string& path);

/// Throws InputError if `output` is a regular file and, under any name, one of `inputs`.
void require_distinct(const std::string& output, const std::vector<std::string>& inputs);

/// Has `write` make a file under a temporary name, flushes that to the disk and renames it, so that
/// `path` is at all times either the old file or the whole new one.
void replace_file(const std::string& path, const std::function<void(const std::string&)>& write);

/// Writes in place, so that `path` may be a pipe or a device.
void write_text_file(const std::string& path, const std::string& text);

/// Prints to stdout at once.
void print(const std::string& text);

}  // namespace swell
