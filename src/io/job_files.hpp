// The files that jobs read and write.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/input.hpp"

namespace swell {

inline constexpr const char* standard_input = "/dev/stdin";

/// Throws InputError, without a location.
std::string read_input_text(const std::string& file);

std::string result_path(const Job& job);
std::string checkpoint_path(const Job& job);

/// Keeps the jobs of one command line from overwriting any input or each other's results.
class OutputGuard {
 public:
  OutputGuard(std::vector<std::string> input_files, std::optional<std::string> json)
      : inputs_{std::move(input_files)}, json_{std::move(json)} {}

  /// All jobs are added before the first is checked.
  void add(const Job& job);

  /// These throw InputError.
  void check_report() const;
  void check(const Job& job) const;
  /// Makes outdir, and proves that the job's files can be written.
  void prepare(const Job& job) const;

 private:
  /// With their pseudopotentials.
  std::vector<std::string> inputs_;
  std::optional<std::string> json_;
  /// For each output, the inputs that may write it.
  std::map<std::string, std::vector<std::string>> writers_;
};

}  // namespace swell
