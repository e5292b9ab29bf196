#include "io/hubbard_output.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/units.hpp"
#include "io/report.hpp"
#include "scf/natural_occupations.hpp"

namespace swell {
namespace {

std::string to_string(HubbardProjection projection) {
  return projection == HubbardProjection::atomic ? "atomic" : "ortho-atomic";
}

double sum(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace

std::string describe_hubbard(const Species& species) {
  const auto& shell = species.hubbard;
  if (!shell) return "none";
  return fmt::format("{}, {:.10g} eV, {}", shell->name, shell->U / units::electronvolt,
                     to_string(shell->projection));
}

std::string report_hubbard(const Calculation& calculation, const GroundState& state) {
  if (state.density.hubbard.empty()) return "";
  std::string text =
      "     Hubbard occupations\n"
      "      atom  shell      electrons    moment   eigenvalues of each spin\n";
  for (const NaturalOccupations& site : natural_occupations(calculation, state.density.hubbard)) {
    const Species& species = calculation.species[calculation.crystal.atoms[site.atom].species];
    const double up = sum(site.eigenvalues.front());
    const double down = sum(site.eigenvalues.back());
    std::string start =
        fmt::format("     {:5}  {:<10} {:9.5f} {:9.5f} ", site.atom + 1,
                    defused(species.label + '-' + species.hubbard->name), up + down, up - down);
    for (const std::vector<double>& of_spin : site.eigenvalues) {
      text += start;
      for (const double value : of_spin) text += fmt::format(" {:6.3f}", value);
      text += '\n';
      start.assign(start.size(), ' ');
    }
  }
  return text + '\n';
}

void write_hubbard(hdf5::Writer& file, const std::vector<Species>& species) {
  std::vector<std::string> names;
  std::vector<double> U;
  std::string projectors;
  for (const Species& kind : species) {
    names.push_back(kind.hubbard ? kind.hubbard->name : "none");
    U.push_back(kind.hubbard ? kind.hubbard->U : 0);
    if (kind.hubbard) projectors = to_string(kind.hubbard->projection);
  }
  if (projectors.empty()) return;
  file.write_texts("hubbard/projectors", {projectors});
  file.write_texts("hubbard/shell", names);
  file.write("hubbard/u", "hartree", U);
}

void read_hubbard(const hdf5::Reader& file, std::vector<Species>& species) {
  if (!file.has("hubbard/projectors")) return;
  const auto projection = file.text("hubbard/projectors") == to_string(HubbardProjection::atomic)
                              ? HubbardProjection::atomic
                              : HubbardProjection::ortho_atomic;
  const auto names = file.texts("hubbard/shell", std::ssize(species));
  const auto U = file.read<double>("hubbard/u", {std::ssize(species)});
  for (std::size_t s = 0; s < species.size(); ++s) {
    if (names[s] == "none") continue;
    species[s].hubbard = HubbardShell{.name = names[s], .U = U[s], .projection = projection};
  }
}

}  // namespace swell
