// Where a run's results go, and how they get there without harm to other files.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace swell {

/// A file could not be written, as on a full disk. Any earlier one of its name is intact.
class WriteError : public std::runtime_error {
 public:
  WriteError(const std::string& path, const std::string& reason);
};

/// An absolute path without links, which is the same for every spelling of a file's name.
std::string resolved_path(const std::string& path);

/// Makes the folder and its parents, and proves that it takes new files. Throws InputError.
void prepare_folder(const std::string& folder);

/// Throws InputError unless a file can be written at `path`. It changes nothing.
void require_writable(const std::string& path);

/// Throws InputError if the folder's disk has less than `bytes` free.
void require_space(const std::string& folder, double bytes);

/// Throws InputError if `output` is a regular file and, under any name, one of `inputs`.
void require_distinct(const std::string& output, const std::vector<std::string>& inputs);

/// Has `write` make a file under a temporary name, flushes that to the disk and renames it, so that
/// `path` is at all times either the old file or the whole new one.
void replace_file(const std::string& path, const std::function<void(const std::string&)>& write);

/// Keeps other runs from writing the same files, until its scope or the process ends.
class OutputLock {
 public:
  /// Also removes what a killed writer of these files left. Throws InputError if the first is
  /// taken.
  explicit OutputLock(const std::vector<std::string>& paths);
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;
  ~OutputLock();

 private:
  std::string name_;
  int descriptor_ = -1;
};

/// Writes in place, so that `path` may be a pipe or a device.
void write_text_file(const std::string& path, const std::string& text);

/// Prints to stdout at once.
void print(const std::string& text);

}  // namespace swell
