#include "io/output_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>
#include <system_error>

#include "core/error.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

/// Beside `path`, for a rename cannot leave its file system. Runs on other hosts may share the
/// folder, so the process number would not be unique.
std::string temporary_name(const fs::path& path) {
  return path.parent_path() / fmt::format(".swell-{:08x}.tmp", std::random_device{}());
}

/// Permissions do not tell: the disk may be read-only, and root passes them all.
std::error_code try_creating(const std::string& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (descriptor < 0) return last_error();
  close(descriptor);
  unlink(path.c_str());
  return {};
}

void flush_to_disk(const std::string& temporary, const std::string& path) {
  const int descriptor = open(temporary.c_str(), O_RDONLY);
  const std::error_code error =
      descriptor < 0 || fsync(descriptor) != 0 ? last_error() : std::error_code{};
  if (descriptor >= 0) close(descriptor);
  if (error) throw std::system_error{error, "cannot write " + path};
}

}  // namespace

std::string resolved_path(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  return error ? path : resolved.string();
}

void prepare_folder(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error) error = try_creating(temporary_name(fs::path{folder} / ""));
  if (error) {
    throw InputError{fmt::format("cannot write in outdir '{}': {}. Choose another with --outdir.",
                                 folder, error.message())};
  }
}

void require_writable(const std::string& path) {
  std::error_code error;
  if (!fs::exists(fs::symlink_status(path, error))) {
    error = try_creating(path);
  } else if (fs::is_directory(path, error)) {
    error = std::make_error_code(std::errc::is_a_directory);
  } else if (access(path.c_str(), W_OK) != 0) {
    error = last_error();
  }
  if (error) {
    throw InputError{
        fmt::format("cannot write '{}': {}. Choose another place.", path, error.message())};
  }
}

void require_distinct(const std::string& output, const std::vector<std::string>& inputs) {
  std::error_code absent;
  if (!fs::is_regular_file(output, absent)) return;
  for (const std::string& input : inputs) {
    if (fs::equivalent(output, input, absent)) {
      throw InputError{fmt::format(
          "writing to '{}' would overwrite the input '{}'. Choose another name.", output, input)};
    }
  }
}

void replace_file(const std::string& path, const std::function<void(const std::string&)>& write) {
  const std::string temporary = temporary_name(path);
  try {
    write(temporary);
    flush_to_disk(temporary, path);
    fs::rename(temporary, path);
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

void write_text_file(const std::string& path, const std::string& text) {
  std::ofstream file{path};
  file << text;
  file.close();
  if (!file) throw std::system_error{last_error(), "cannot write " + path};
}

void print(const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace swell
