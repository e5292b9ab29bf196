// The numbers of electrons and bands, and how the bands are filled.
#include <algorithm>
#include <cmath>

#include "core/units.hpp"
#include "io/pw/limits.hpp"
#include "io/pw/resolve.hpp"
#include "workflow/spectrum.hpp"

namespace swell::pw {
namespace {

constexpr double count_tolerance = 1e-8;

bool is_whole(double count) { return std::abs(count - std::round(count)) < count_tolerance; }

double count_electrons(const Input& input, const Crystal& crystal,
                       const std::vector<Species>& species) {
  double valence = 0;
  for (const Atom& atom : crystal.atoms) valence += species[atom.species].pseudo.valence;
  const double charge = input.settings.real("tot_charge");
  const double count = valence - charge;
  if (count < count_tolerance || count > limits::bands) {
    input.diagnostics.fail(input.settings.line("tot_charge"),
                           "the atoms' {} valence electrons and tot_charge = {} leave {}. The "
                           "count must be above 0 and at most {}.",
                           valence, charge, count, limits::bands);
  }
  return count;
}

std::optional<double> fixed_magnetization(const Input& input, double n_electrons) {
  if (!input.settings.is_set("tot_magnetization")) return std::nullopt;
  const double moment = input.settings.real("tot_magnetization");
  const int line = input.settings.line("tot_magnetization");
  if (input.settings.integer("nspin") == 1) {
    if (moment == 0) return std::nullopt;
    input.diagnostics.fail(line, "tot_magnetization = {} needs nspin = 2.", moment);
  }
  if (std::abs(moment) > n_electrons + count_tolerance) {
    input.diagnostics.fail(line,
                           "tot_magnetization = {} is more than {} electrons can give. It counts "
                           "unpaired electrons per cell.",
                           moment, n_electrons);
  }
  return moment;
}

void set_smearing(const Input& input, Electrons& electrons) {
  const Settings& settings = input.settings;
  if (!settings.is_set("degauss")) {
    input.diagnostics.fail(settings.line("occupations"),
                           "occupations = 'smearing' needs a width. Set degauss, for example to "
                           "0.02 (Ry).");
  }
  const std::string name = settings.text("smearing");
  electrons.smearing = name == "methfessel-paxton"    ? Smearing::methfessel_paxton
                       : name == "marzari-vanderbilt" ? Smearing::marzari_vanderbilt
                       : name == "fermi-dirac"        ? Smearing::fermi_dirac
                                                      : Smearing::gaussian;
  electrons.smearing_width = settings.real("degauss") * units::rydberg;
}

void check_fixed_occupations(const Input& input, const Electrons& electrons) {
  const Settings& settings = input.settings;
  if (settings.integer("nspin") == 2 && !electrons.magnetization) {
    input.diagnostics.fail(settings.line("nspin"),
                           "nspin = 2 with fixed occupations needs tot_magnetization. Set it, or "
                           "use occupations = 'smearing'.");
  }
  const double up = (electrons.count + electrons.magnetization.value_or(0)) / 2;
  const double down = electrons.count - up;
  if (has_spinors(settings) ? is_whole(electrons.count) : is_whole(up) && is_whole(down)) return;
  if (electrons.magnetization) {
    input.diagnostics.fail(settings.line("tot_magnetization"),
                           "tot_magnetization = {} splits {} electrons into {} up and {} down, but "
                           "fixed occupations need whole numbers. Change it, or use occupations = "
                           "'smearing'.",
                           *electrons.magnetization, electrons.count, up, down);
  }
  input.diagnostics.fail(settings.line("occupations"),
                         "{} electrons do not fill a whole number of bands. For a metal, set "
                         "occupations = 'smearing' and degauss; for a radical, nspin = 2 and "
                         "tot_magnetization.",
                         electrons.count);
}

/// The larger of N↑ and N↓ as pw.x counts them.
double majority_count(const Electrons& electrons) {
  if (electrons.magnetization) return (electrons.count + std::abs(*electrons.magnetization)) / 2;
  return is_whole(electrons.count) ? std::ceil(std::round(electrons.count) / 2)
                                   : electrons.count / 2;
}

int count_bands(const Input& input, const Electrons& electrons) {
  const double majority = majority_count(electrons);
  const auto to_hold = [](double n) {
    return std::max(1, static_cast<int>(std::ceil(n - count_tolerance)));
  };
  const int n_components = has_spinors(input.settings) ? 2 : 1;
  const int needed = to_hold(n_components == 2 ? electrons.count : majority);
  const int asked = input.settings.integer("nbnd");
  if (asked >= needed) return asked;
  if (asked != 0) {
    input.diagnostics.fail(input.settings.line("nbnd"),
                           "nbnd = {} is too few for {} electrons. Set it to {} or more, or remove "
                           "it to use the default.",
                           asked, electrons.count, needed);
  }
  if (input.settings.text("occupations") == "fixed") return n_components * to_hold(majority);
  return n_components *
         static_cast<int>(std::max(std::round(majority) + 4, std::round(1.2 * majority)));
}

}  // namespace

Electrons resolve_electrons(const Input& input, const Crystal& crystal,
                            const std::vector<Species>& species) {
  Electrons electrons;
  electrons.count = count_electrons(input, crystal, species);
  electrons.magnetization = fixed_magnetization(input, electrons.count);
  const Settings& settings = input.settings;
  if (settings.text("occupations") == "smearing") {
    set_smearing(input, electrons);
  } else if (settings.is_set("degauss")) {
    input.diagnostics.warn(settings.line("degauss"),
                           "degauss has no effect without occupations = 'smearing'.");
  }
  if (settings.text("occupations") == "fixed" && settings.text("calculation") != "bands") {
    check_fixed_occupations(input, electrons);
  }
  electrons.n_bands = count_bands(input, electrons);
  return electrons;
}

bool resolve_projections(const Input& input, const Calculation& calculation) {
  if (calculation.task == Task::scf && input.settings.text("disk_io") == "none") return false;
  const Discretization& basis = calculation.discretization;
  const double count = static_cast<double>(orbital_labels(calculation).size()) *
                       static_cast<double>(basis.kpoints.size()) * basis.n_spins *
                       calculation.electrons.n_bands;
  if (count <= limits::projections) return true;
  input.diagnostics.warn(input.cards.kpoints.line,
                         "the {:.3g} projections on atomic orbitals are beyond the limit of {}, so "
                         "they are left out. Use fewer k-points or bands to get them.",
                         count, limits::projections);
  return false;
}

}  // namespace swell::pw
