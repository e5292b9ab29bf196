// `swell inspect`: a result file in words.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/units.hpp"
#include "io/hdf5.hpp"
#include "io/report.hpp"
#include "io/result_file.hpp"

namespace swell {
namespace {

using hdf5::DatasetInfo;
using hdf5::Reader;

void require_hdf5(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    throw InputError{{path}, error ? "cannot read it: " + error.message() : "not a regular file"};
  }
  if (!Reader::has_signature(path)) {
    throw InputError{{path}, "not an HDF5 file. A run saves its result as <outdir>/<prefix>.h5."};
  }
}

void require_known_format(const Reader& file, const std::string& path) {
  if (!file.has_attribute("format") || file.text_attribute("format") != "swell") {
    throw InputError{{path}, "an HDF5 file, but not one that swell wrote."};
  }
  if (const int version = file.integer_attribute("format_version"); version > format_version) {
    throw InputError{{path},
                     fmt::format("its format_version is {}, but {} reads at most {}. Use a newer "
                                 "version of swell.",
                                 version, program_name(), format_version)};
  }
}

std::string entry(std::string_view name, const std::string& value) {
  return fmt::format("  {:<22}{}\n", name, value);
}

std::string origin(const Reader& file) {
  const std::string status = file.text_attribute("status");
  const std::string title = file.texts("input/title").at(0);
  return entry("written by", fmt::format("{}, format {}", file.text_attribute("program"),
                                         file.integer_attribute("format_version"))) +
         entry("calculation", file.text_attribute("calculation")) +
         entry("status", status == "done" ? status : status + " (a checkpoint, not a result)") +
         entry("input", defused(file.texts("input/file").at(0))) +
         (title.empty() ? "" : entry("title", defused(title)));
}

std::string species(const Reader& file) {
  const auto labels = file.texts("species/label");
  const auto names = file.texts("species/pseudopotential");
  const auto checksums = file.texts("species/checksum");
  const auto atoms = file.numbers("structure/species");
  std::string text;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const auto count = std::count(atoms.begin(), atoms.end(), static_cast<double>(i));
    text += entry(i == 0 ? "atoms" : "", defused(fmt::format("{} {} with {} ({})", count, labels[i],
                                                             names.at(i), checksums.at(i))));
  }
  return text;
}

/// A line of the summary, for files that have its dataset.
struct Quantity {
  const char* name;
  const char* path;
  double unit;
  const char* unit_name;
  int decimals;
};

constexpr Quantity quantities[]{
    {"electrons", "model/n_electrons", 1, "", 2},
    {"ecutwfc", "basis/wave_cutoff", units::rydberg, " Ry", 1},
    {"ecutrho", "basis/density_cutoff", units::rydberg, " Ry", 1},
    {"FFT grid", "basis/grid", 1, "", 0},
    {"total energy", "energy/total", units::rydberg, " Ry", 8},
    {"Fermi energy", "bands/fermi_levels", units::electronvolt, " eV", 4},
    {"highest occupied", "bands/highest_occupied", units::electronvolt, " eV", 4},
    {"lowest unoccupied", "bands/lowest_unoccupied", units::electronvolt, " eV", 4},
    {"total magnetization", "magnetization/total", 1, " Bohr mag/cell", 4}};

bool contains(const std::vector<DatasetInfo>& datasets, std::string_view path) {
  return std::any_of(datasets.begin(), datasets.end(),
                     [&](const DatasetInfo& dataset) { return dataset.path == path; });
}

std::string results(const Reader& file, const std::vector<DatasetInfo>& datasets) {
  std::string text = entry("functional", file.texts("model/functional").at(0));
  text += entry("k-points", std::to_string(file.numbers("kpoints/weights").size()));
  for (const Quantity& quantity : quantities) {
    if (!contains(datasets, quantity.path)) continue;
    std::vector<double> values = file.numbers(quantity.path);
    for (double& value : values) value /= quantity.unit;
    text += entry(quantity.name, fmt::format("{:.{}f}{}", fmt::join(values, " "), quantity.decimals,
                                             quantity.unit_name));
  }
  if (contains(datasets, "forces")) {
    double largest = 0;
    for (const double force : file.numbers("forces")) largest = std::max(largest, std::abs(force));
    text += entry("largest force", fmt::format("{:.6f} Ry/bohr", largest / units::rydberg));
  }
  if (contains(datasets, "stress")) {
    const auto sigma = file.numbers("stress");
    const double pressure = (sigma.at(0) + sigma.at(4) + sigma.at(8)) / 3;
    text += entry("pressure", fmt::format("{:.2f} kbar", pressure / units::kilobar));
  }
  return text;
}

std::string scf_history(const Reader& file, bool has_spin) {
  std::vector<ScfStep> steps(file.numbers("scf/energy").size());
  const auto fill = [&](double ScfStep::*member, const char* path) {
    const std::vector<double> values = file.numbers(path);
    for (std::size_t i = 0; i < steps.size(); ++i) steps[i].*member = values.at(i);
  };
  fill(&ScfStep::energy, "scf/energy");
  fill(&ScfStep::accuracy, "scf/accuracy");
  fill(&ScfStep::applications, "scf/applications");
  fill(&ScfStep::seconds, "scf/seconds");
  if (has_spin) {
    fill(&ScfStep::magnetization, "scf/magnetization");
    fill(&ScfStep::absolute_magnetization, "scf/absolute_magnetization");
  }
  std::string text = "\nSCF history\n";
  for (std::size_t count = 1; count <= steps.size(); ++count) {
    text += report_step({steps.data(), count}, has_spin ? 2 : 1);
  }
  return text;
}

/// The orbitals of the first k-point stand for all.
std::string contents(const std::vector<DatasetInfo>& datasets) {
  std::string text = "\nContents\n";
  int left_out = 0;
  for (const DatasetInfo& dataset : datasets) {
    if (dataset.path.starts_with("orbitals/") && !dataset.path.starts_with("orbitals/0/")) {
      ++left_out;
    } else {
      const std::string shape = fmt::format("{}", fmt::join(dataset.shape, " x "));
      text += fmt::format("  /{:<30} {:<18} {}\n", dataset.path, shape.empty() ? "scalar" : shape,
                          dataset.units);
    }
  }
  if (left_out > 0) text += fmt::format("  and {} more datasets under /orbitals\n", left_out);
  return text;
}

void verify(const Reader& file, const std::string& dataset) {
  try {
    file.verify(dataset);
  } catch (const hdf5::Error& error) {
    throw hdf5::Error{"/" + dataset + ": " + error.what()};
  }
}

std::string describe(const std::string& path) {
  require_hdf5(path);
  const Reader file{path};
  require_known_format(file, path);
  const std::vector<DatasetInfo> datasets = file.datasets();
  for (const DatasetInfo& dataset : datasets) verify(file, dataset.path);
  return defused(path) + "\n" + origin(file) + species(file) + results(file, datasets) +
         scf_history(file, contains(datasets, "scf/magnetization")) + contents(datasets);
}

InputError damaged(const std::string& path, const std::string& reason) {
  return {{path},
          "the file is damaged or unreadable (" + reason + "). Copy it again, or repeat the run."};
}

}  // namespace

std::string inspect_result_file(const std::string& path) {
  try {
    return describe(path);
  } catch (const hdf5::Error& error) {
    throw damaged(path, error.what());
  } catch (const std::out_of_range&) {
    throw damaged(path, "a dataset is too short");
  }
}

}  // namespace swell
