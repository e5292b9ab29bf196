#include "io/output_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>
#include <system_error>
#include <thread>
#include <utility>

#include "core/error.hpp"
#include "io/report.hpp"
#include "pseudo/checksum.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

/// How the names of a file's lock and temporaries start. They lie beside it, for a rename cannot
/// leave its file system, and are short however long its own name is.
std::string companion(const fs::path& path) {
  const std::string checksum = checksum_of(path.filename().string());
  return path.parent_path() / (".swell-" + checksum.substr(checksum.find(':') + 1));
}

/// Runs on other hosts may share the folder, so the process number would not be unique.
std::string temporary_name(const fs::path& path) {
  return fmt::format("{}-{:08x}.tmp", companion(path), std::random_device{}());
}

void remove_temporaries(const fs::path& path) {
  const std::string start = fs::path{companion(path) + "-"}.filename();
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator{path.parent_path(), ignored}) {
    if (entry.path().filename().string().starts_with(start)) fs::remove(entry, ignored);
  }
}

bool is_open_as(int descriptor, const std::string& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

/// Permissions do not tell: the disk may be read-only, and root passes them all.
std::error_code try_creating(const std::string& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (descriptor < 0) return last_error();
  close(descriptor);
  unlink(path.c_str());
  return {};
}

/// Has the disk take what is written to a file while more is being written, which leaves little for
/// the flush at the end.
std::jthread write_behind(const std::string& path) {
  return std::jthread{[path](const std::stop_token& stop) {
    int descriptor = -1;
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::microseconds{500})) {
      if (descriptor < 0) descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
      if (descriptor >= 0) sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    }
    if (descriptor >= 0) close(descriptor);
  }};
}

void flush_to_disk(const std::string& temporary, const std::string& path) {
  const int descriptor = open(temporary.c_str(), O_RDONLY);
  const std::error_code error =
      descriptor < 0 || fsync(descriptor) != 0 ? last_error() : std::error_code{};
  if (descriptor >= 0) close(descriptor);
  if (error) throw WriteError{path, error.message()};
}

/// To free a large old file adds much to the time of replacing it. Held open, it is freed
/// only when another thread closes it.
void rename_over(const std::string& temporary, const std::string& path) {
  const int old = open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC);
  const std::error_code error =
      std::rename(temporary.c_str(), path.c_str()) != 0 ? last_error() : std::error_code{};
  if (old >= 0) std::thread{close, old}.detach();
  if (error) throw WriteError{path, error.message()};
}

}  // namespace

WriteError::WriteError(const std::string& path, const std::string& reason)
    : std::runtime_error{fmt::format(
          "cannot write {}: {}. Any earlier file of that name is intact. Make room on that disk, "
          "or choose another with --outdir.",
          path, reason)} {}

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

void require_space(const std::string& folder, double bytes) {
  std::error_code unknown;
  const fs::space_info space = fs::space(folder, unknown);
  const auto free = static_cast<double>(geteuid() == 0 ? space.free : space.available);
  if (unknown || space.capacity == 0 || free >= bytes) return;
  throw InputError{fmt::format(
      "the result takes {}, but the disk of outdir '{}' has {} free. Make room, choose another "
      "with --outdir, or leave out the orbitals with disk_io = 'none'.",
      format_bytes(bytes), folder, format_bytes(free))};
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
    std::jthread behind = write_behind(temporary);
    write(temporary);
    behind.request_stop();
    flush_to_disk(temporary, path);
    rename_over(temporary, path);
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

OutputLock::OutputLock(const std::vector<std::string>& paths)
    : name_{companion(paths.front()) + ".lock"} {
  // The last holder removes the lock's file, perhaps between this open and this flock.
  while (descriptor_ < 0) {
    descriptor_ = open(name_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor_ < 0) throw InputError{"cannot open " + name_ + ": " + last_error().message()};
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
      // Some file systems have no locks. Files are still replaced whole there.
      if (errno != EWOULDBLOCK) return;
      close(descriptor_);
      throw InputError{fmt::format(
          "another run is writing {}. Wait for it, or give this one its own prefix or outdir.",
          paths.front())};
    }
    if (!is_open_as(descriptor_, name_)) close(std::exchange(descriptor_, -1));
  }
  for (const std::string& path : paths) remove_temporaries(path);
}

OutputLock::~OutputLock() {
  unlink(name_.c_str());
  close(descriptor_);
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
