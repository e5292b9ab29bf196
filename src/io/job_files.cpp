#include "io/job_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "io/output_files.hpp"

namespace swell {

namespace fs = std::filesystem;

/// A run at fixed density leaves the files of the run that it continues as they are.
static std::string output_stem(const Job& job) {
  const bool has_own_files = job.calculation.task != Task::scf;
  return fs::path{job.outdir} / (has_own_files ? job.prefix + "." + job.kind : job.prefix);
}

std::string read_input_text(const std::string& file) {
  constexpr std::size_t largest_input = std::size_t{32} << 20;
  std::ifstream named;
  if (file != standard_input) named.open(file, std::ios::binary);
  std::istream& in = file == standard_input ? std::cin : named;
  std::string text;
  std::array<char, 1 << 16> block{};
  while (in && text.size() <= largest_input) {
    in.read(block.data(), block.size());
    text.append(block.data(), in.gcount());
  }
  if (text.size() > largest_input) throw InputError{"far too large for a pw.x input."};
  if (!in.eof()) throw InputError{fmt::format("cannot read it: {}.", std::strerror(errno))};
  return text;
}

std::string result_path(const Job& job) { return output_stem(job) + ".h5"; }

std::string checkpoint_path(const Job& job) { return output_stem(job) + ".checkpoint.h5"; }

void OutputGuard::add(const Job& job) {
  for (const Species& species : job.calculation.species) inputs_.push_back(species.pseudo.path);
  for (const std::string& path : {result_path(job), checkpoint_path(job)}) {
    writers_[resolved_path(path)].push_back(job.file);
  }
}

void OutputGuard::check_report() const { require_distinct("/dev/stdout", inputs_); }

void OutputGuard::check(const Job& job) const {
  for (const std::string& path : {result_path(job), checkpoint_path(job)}) {
    require_distinct(path, inputs_);
    if (const auto& writers = writers_.at(resolved_path(path)); writers.size() > 1) {
      throw InputError{fmt::format(
          "the outputs of {} would collide in {}. Give each input its own prefix or outdir.",
          fmt::join(writers, " and "), path)};
    }
  }
  if (!json_) return;
  require_distinct(*json_, inputs_);
  if (writers_.contains(resolved_path(*json_))) {
    throw InputError{"--json names the run's HDF5 file. Choose another name."};
  }
}

void OutputGuard::prepare(const Job& job) const {
  prepare_folder(job.outdir);
  require_writable(result_path(job));
  require_writable(checkpoint_path(job));
  if (json_) require_writable(*json_);
}

}  // namespace swell
