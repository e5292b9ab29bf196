// Noncollinear spin and spin-orbit coupling.
#include <algorithm>
#include <cmath>

#include "io/pw/resolve.hpp"

namespace swell::pw {

bool has_spinors(const Settings& settings) {
  return settings.logical("noncolin") || settings.integer("nspin") == 4;
}

bool has_noncollinear_moments(const Settings& settings) {
  const std::vector<double> values = settings.reals("starting_magnetization");
  return has_spinors(settings) &&
         std::any_of(values.begin(), values.begin() + settings.integer("ntyp"),
                     [](double value) { return std::abs(value) > 1e-6; });
}

void check_spinor_keywords(const Input& input, const std::vector<Species>& species) {
  const Settings& settings = input.settings;
  const auto refuse = [&](std::string_view keyword, std::string_view message) {
    input.diagnostics.fail(settings.line(keyword), "{}", message);
  };
  if (!has_spinors(settings)) {
    if (settings.logical("lspinorb")) refuse("lspinorb", "lspinorb needs noncolin = .true.");
    for (const char* const angle : {"angle1", "angle2"}) {
      if (!settings.is_set(angle)) continue;
      input.diagnostics.warn(settings.line(angle), "{} needs noncolin to act.", angle);
    }
    return;
  }
  if (settings.integer("nspin") == 2) {
    refuse("nspin", "nspin = 2 is collinear spin, which excludes noncolin. Remove one of them.");
  }
  if (settings.is_set("tot_magnetization")) {
    refuse("tot_magnetization", "tot_magnetization needs nspin = 2, not noncolin. Remove it.");
  }
  if (settings.logical("tefield")) {
    refuse("tefield", "tefield is not supported with noncolin. Remove one of them.");
  }
  const auto has_j = [](const Species& kind) { return !kind.pseudo.projector_j.empty(); };
  if (settings.logical("lspinorb") && std::none_of(species.begin(), species.end(), has_j)) {
    refuse("lspinorb",
           "lspinorb needs a fully relativistic pseudopotential. Use one, or remove lspinorb.");
  }
}

Symmetry resolve_symmetry(const Input& input, const Calculation& calculation) {
  const Crystal& crystal = calculation.crystal;
  Symmetry group = find_symmetry(crystal, resolve_symmetry_options(input));
  if (!has_noncollinear_moments(input.settings)) return group;
  std::vector<Vec3> moments;
  moments.reserve(crystal.atoms.size());
  for (const Atom& atom : crystal.atoms) {
    moments.push_back(calculation.species[atom.species].starting_moment());
  }
  group = magnetic_subgroup(group, crystal.lattice, moments);
  if (input.settings.logical("no_t_rev")) {
    std::erase_if(group, [](const SymmetryOperation& each) { return each.reverses_time; });
  }
  return group;
}

}  // namespace swell::pw
