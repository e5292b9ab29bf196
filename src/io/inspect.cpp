// `swell inspect`: a result file in words.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/units.hpp"
#include "io/hdf5.hpp"
#include "io/report.hpp"
#include "io/result_file.hpp"
#include "io/saved_run.hpp"

namespace swell {
namespace {

using hdf5::DatasetInfo;
using hdf5::Reader;

std::string entry(std::string_view name, const std::string& value) {
  return fmt::format("  {:<22}{}\n", name, value);
}

std::string origin(const Reader& file) {
  const std::string status = file.text_attribute("status");
  const std::string title = file.text("input/title");
  return entry("written by", fmt::format("{}, format {}", file.text_attribute("program"),
                                         file.integer_attribute("format_version"))) +
         entry("calculation", file.text_attribute("calculation")) +
         entry("status", status == "done" ? status : status + " (a checkpoint, not a result)") +
         entry("input", defused(file.text("input/file"))) +
         (title.empty() ? "" : entry("title", defused(title)));
}

std::string species(const Calculation& system) {
  const std::vector<Atom>& atoms = system.crystal.atoms;
  std::string text;
  for (int s = 0; s < std::ssize(system.species); ++s) {
    const Species& kind = system.species[s];
    const auto count =
        std::count_if(atoms.begin(), atoms.end(), [&](Atom atom) { return atom.species == s; });
    text +=
        entry(s == 0 ? "atoms" : "", defused(fmt::format("{} {} with {} ({})", count, kind.label,
                                                         kind.pseudo.name, kind.pseudo.checksum)));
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
  std::string text = entry("functional", file.text("model/functional"));
  text += entry("k-points", std::to_string(file.numbers("kpoints/weights").size()));
  if (file.has("ions/energy")) {
    text += entry("ionic steps", std::to_string(file.numbers("ions/energy").size()));
  }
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
    const auto sigma = file.read<double>("stress", {3, 3});
    const double pressure = (sigma[0] + sigma[4] + sigma[8]) / 3;
    text += entry("pressure", fmt::format("{:.2f} kbar", pressure / units::kilobar));
  }
  return text;
}

std::string scf_history(const std::vector<ScfStep>& steps, int n_fields) {
  if (steps.empty()) return "";
  std::string text = "\nSCF history\n";
  for (std::size_t count = 1; count <= steps.size(); ++count) {
    text += report_step({steps.data(), count}, n_fields);
  }
  return text;
}

/// Of the groups that are numbered, such as the orbitals of each k-point, the first stands for all.
std::string contents(const std::vector<DatasetInfo>& datasets) {
  std::string text = "\nContents\n";
  int left_out = 0;
  for (const DatasetInfo& dataset : datasets) {
    const char initial = dataset.path[dataset.path.find('/') + 1];
    if (initial >= '1' && initial <= '9') {
      ++left_out;
    } else {
      const std::string shape = fmt::format("{}", fmt::join(dataset.shape, " x "));
      text += fmt::format("  /{:<30} {:<18} {}\n", dataset.path, shape.empty() ? "scalar" : shape,
                          dataset.units);
    }
  }
  if (left_out > 0) text += fmt::format("  and {} more in the groups after the 0th\n", left_out);
  return text;
}

}  // namespace

std::string inspect_result_file(const std::string& path) {
  const SavedRun saved{path};
  saved.verify();
  return saved.read([&](const Reader& file) {
    const std::vector<DatasetInfo> datasets = file.datasets();
    return defused(path) + "\n" + origin(file) + species(saved.system()) + results(file, datasets) +
           scf_history(saved.history(), saved.system().discretization.n_fields()) +
           contents(datasets);
  });
}

}  // namespace swell
