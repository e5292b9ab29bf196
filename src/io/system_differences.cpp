#include "io/system_differences.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/error.hpp"
#include "core/units.hpp"
#include "io/hubbard_output.hpp"
#include "io/report.hpp"

namespace swell {
namespace {

/// Of lengths, in bohr. A structure that was printed and pasted back keeps this much.
constexpr double length_tolerance = 1e-7;

void compare(Differences& found, const std::string& name, const std::string& saved,
             const std::string& wanted) {
  if (saved != wanted) found.push_back(fmt::format("{} ({} there, {} here)", name, saved, wanted));
}

void compare(Differences& found, const std::string& name, double saved, double wanted,
             const char* unit = "") {
  compare(found, name, fmt::format("{:.10g}{}", saved, unit),
          fmt::format("{:.10g}{}", wanted, unit));
}

void compare_energies(Differences& found, const std::string& name, double saved, double wanted) {
  compare(found, name, saved / units::rydberg, wanted / units::rydberg, " Ry");
}

}  // namespace

Differences composition_differences(const Calculation& saved, const Calculation& wanted) {
  using std::to_string;
  Differences found;
  const std::vector<Atom>& atoms = wanted.crystal.atoms;
  compare(found, "nat", to_string(saved.crystal.atoms.size()), to_string(atoms.size()));
  compare(found, "ntyp", to_string(saved.species.size()), to_string(wanted.species.size()));
  for (std::size_t atom = 0; found.empty() && atom < atoms.size(); ++atom) {
    compare(found, fmt::format("the species of atom {}", atom + 1),
            saved.crystal.atoms[atom].species + 1, atoms[atom].species + 1);
  }
  for (std::size_t s = 0; s < std::min(saved.species.size(), wanted.species.size()); ++s) {
    const auto shown = [](const Species& species) {
      return fmt::format("{} with {}, {},", species.label, species.pseudo.name,
                         species.pseudo.checksum);
    };
    if (saved.species[s].pseudo.checksum == wanted.species[s].pseudo.checksum) continue;
    compare(found, fmt::format("the pseudopotential of species {}", s + 1), shown(saved.species[s]),
            shown(wanted.species[s]));
  }
  compare(found, "nspin", saved.discretization.n_spins, wanted.discretization.n_spins);
  if (saved.discretization.spinors || wanted.discretization.spinors) {
    compare(found, "the spin (noncolin, starting_magnetization)", spin_name(saved.discretization),
            spin_name(wanted.discretization));
    const auto coupling = [](const Calculation& of) -> std::string {
      return has_spin_orbit_coupling(of) ? ".true." : ".false.";
    };
    compare(found, "lspinorb", coupling(saved), coupling(wanted));
  }
  return found;
}

Differences geometry_differences(const Crystal& saved, const Crystal& wanted) {
  for (int axis = 0; axis < 3; ++axis) {
    const double shift = norm(saved.lattice.vectors[axis] - wanted.lattice.vectors[axis]);
    if (shift <= length_tolerance) continue;
    return {fmt::format("the cell (lattice vector {} by {:.3g} bohr)", axis + 1, shift)};
  }
  if (saved.atoms.size() != wanted.atoms.size()) return {};
  for (std::size_t atom = 0; atom < saved.atoms.size(); ++atom) {
    const Vec3 step = folded(saved.atoms[atom].position - wanted.atoms[atom].position);
    const double shift = norm(wanted.lattice.cartesian(step));
    if (shift <= length_tolerance) continue;
    return {fmt::format("the positions (atom {} by {:.3g} bohr)", atom + 1, shift)};
  }
  return {};
}

Differences model_differences(const Calculation& saved, const Calculation& wanted) {
  Differences found;
  compare(found, "the functional", saved.functional.name, wanted.functional.name);
  compare(found, "the electrostatics", saved.long_range.electrostatics_name,
          wanted.long_range.electrostatics_name);
  for (std::size_t s = 0; s < std::min(saved.species.size(), wanted.species.size()); ++s) {
    compare(found, "the Hubbard U of " + wanted.species[s].label,
            describe_hubbard(saved.species[s]), describe_hubbard(wanted.species[s]));
  }
  compare(found, "the electron count", saved.electrons.count, wanted.electrons.count);
  compare_energies(found, "ecutwfc", saved.discretization.wave_cutoff,
                   wanted.discretization.wave_cutoff);
  compare_energies(found, "ecutrho", saved.discretization.density_cutoff,
                   wanted.discretization.density_cutoff);
  return found;
}

Differences dispersion_differences(const LongRange& saved, const LongRange& wanted) {
  Differences found;
  compare(found, "the dispersion", saved.dispersion_name, wanted.dispersion_name);
  return found;
}

Differences kpoint_differences(const Discretization& saved, const Discretization& wanted) {
  const auto count = [](const Discretization& of) {
    return of.real_orbitals ? "gamma" : std::to_string(of.kpoints.size());
  };
  Differences found;
  compare(found, "the k-points", count(saved), count(wanted));
  for (std::size_t k = 0;
       found.empty() && k < std::min(saved.kpoints.size(), wanted.kpoints.size()); ++k) {
    const KPoint& there = saved.kpoints[k];
    const KPoint& here = wanted.kpoints[k];
    if (norm(there.position - here.position) + std::abs(there.weight - here.weight) > 1e-7) {
      found.push_back(fmt::format("the k-points (from number {} on)", k + 1));
    }
  }
  return found;
}

Differences filling_differences(const Electrons& saved, const Electrons& wanted) {
  const auto moment = [](const Electrons& of) {
    return of.magnetization ? fmt::format("{:.10g}", *of.magnetization) : "free";
  };
  Differences found;
  compare(found, "nbnd", saved.n_bands, wanted.n_bands);
  compare(found, "occupations", occupations_name(saved), occupations_name(wanted));
  if (saved.smearing != Smearing::none && wanted.smearing != Smearing::none) {
    compare(found, "smearing", to_string(saved.smearing), to_string(wanted.smearing));
    compare_energies(found, "degauss", saved.smearing_width, wanted.smearing_width);
  }
  compare(found, "tot_magnetization", moment(saved), moment(wanted));
  return found;
}

Differences grid_differences(const Discretization& saved, const Discretization& wanted) {
  const auto shown = [](Int3 n) { return fmt::format("{} x {} x {}", n.x, n.y, n.z); };
  Differences found;
  compare(found, "the FFT grid", shown(saved.grid), shown(wanted.grid));
  return found;
}

void require_no_differences(const std::string& path, const std::vector<Differences>& lists,
                            const std::string& remedy) {
  Differences all;
  for (const Differences& list : lists) all.insert(all.end(), list.begin(), list.end());
  if (all.empty()) return;
  throw InputError{{path},
                   defused(fmt::format("it is of a different system. What differs: {}. {}",
                                       fmt::join(all, "; "), remedy))};
}

}  // namespace swell
