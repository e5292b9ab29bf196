#include "io/long_range_output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/units.hpp"

namespace swell {
namespace {

std::string levels_line(const char* label, const std::vector<double>& levels) {
  std::string text = fmt::format("     {:<26}=", label);
  for (const double level : levels) text += fmt::format(" {:9.4f}", level / units::electronvolt);
  return text + (levels.size() == 2 ? " ev (above, below)\n" : " ev\n");
}

}  // namespace

std::vector<double> work_functions(const GroundState& state) {
  if (!state.planar_potential) return {};
  const std::vector<double>& fermi = state.fermi_levels;
  const double top = fermi.empty() ? state.highest_occupied.value()
                                   : *std::max_element(fermi.begin(), fermi.end());
  std::vector<double> result = state.planar_potential->vacuum_levels;
  for (double& level : result) level -= top;
  return result;
}

std::vector<double> plane_heights(const Lattice& lattice, const PlanarPotential& potential) {
  std::vector<double> heights(potential.values.size());
  const double spacing =
      2 * pi / norm(lattice.reciprocal()[potential.axis]) / static_cast<double>(heights.size());
  for (std::size_t i = 0; i < heights.size(); ++i) heights[i] = spacing * static_cast<double>(i);
  return heights;
}

std::string report_long_range(const GroundState& state) {
  std::string text;
  if (const std::vector<double> work = work_functions(state); !work.empty()) {
    text += levels_line("vacuum level", state.planar_potential->vacuum_levels) +
            levels_line("work function", work) + "\n";
  }
  if (state.makov_payne) {
    text += fmt::format(
        "     Makov-Payne correction    = {:16.8f} Ry\n"
        "!    Total+Makov-Payne energy  = {:16.8f} Ry\n\n",
        *state.makov_payne / units::rydberg, (state.energy + *state.makov_payne) / units::rydberg);
  }
  return text;
}

void write_long_range(hdf5::Writer& file, const Calculation& calculation,
                      const GroundState& state) {
  file.write_texts("model/dispersion", {calculation.long_range.dispersion_name});
  file.write_texts("model/electrostatics", {calculation.long_range.electrostatics_name});
  if (state.makov_payne) file.write_scalar("energy/makov_payne", "hartree", *state.makov_payne);
  if (!state.planar_potential) return;
  const PlanarPotential& planar = *state.planar_potential;
  file.write_scalar("planar/axis", "1", planar.axis);
  file.write("planar/heights", "bohr", plane_heights(calculation.crystal.lattice, planar));
  file.write("planar/potential", "hartree", planar.values);
  if (planar.vacuum_levels.empty()) return;
  file.write("planar/vacuum_levels", "hartree", planar.vacuum_levels);
  file.write("planar/work_functions", "hartree", work_functions(state));
}

}  // namespace swell
