// What the report says before the first SCF step.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "core/units.hpp"
#include "io/hubbard_output.hpp"
#include "io/report.hpp"

namespace swell {
namespace {

/// Readers of pw.x's output look for these anywhere in a line.
constexpr auto markers = std::to_array<std::string_view>(
    {"ATOMIC_POSITIONS", "CELL_PARAMETERS",    "Computed dipole", "Debye",
     "End of",           "Fermi energ",        "Forces acting",   "JOB DONE",
     "Magnetic moment",  "Program PWSCF",      "Total force",     "celldm(1)",
     "convergence NOT",  "convergence has",    "crystal axes",    "final coordinates",
     "highest occupied", "number of",          "positions (alat", "total   stress",
     "total energy",     "total magnetization"});

template <class Value>
std::string entry(std::string_view name, const Value& value) {
  return fmt::format("     {:<26}= {}\n", name, value);
}

std::string in_rydberg(double energy) { return fmt::format("{:.6g} Ry", energy / units::rydberg); }

std::string coordinates(Vec3 v) {
  return fmt::format("( {:15.10f} {:15.10f} {:15.10f} )", v.x, v.y, v.z);
}

std::string origin(const Job& job, const std::string& device, PoolLayout layout) {
  std::string text = report_banner() + entry("input", defused(job.file));
  if (!job.title.empty()) text += entry("title", defused(job.title));
  text += entry("device", defused(device));
  if (layout.n_ranks > 1) text += entry("ranks", layout.n_ranks) + entry("pools", layout.n_pools);
  return text + "\n";
}

std::string occupations(const Electrons& electrons) {
  if (electrons.smearing == Smearing::none) return occupations_name(electrons);
  return fmt::format("{} smearing of {}", to_string(electrons.smearing),
                     in_rydberg(electrons.smearing_width));
}

std::string model(const Calculation& calculation) {
  const Electrons& electrons = calculation.electrons;
  std::string text = entry("number of atoms/cell", calculation.crystal.atoms.size());
  text += entry("number of atomic types", calculation.species.size());
  text += entry("number of electrons", fmt::format("{:.8g}", electrons.count));
  text += entry("number of Kohn-Sham states", electrons.n_bands);
  text += entry("occupations", occupations(electrons));
  if (const std::string spin = spin_name(calculation.discretization); spin != "none") {
    text += entry("spin", spin);
  }
  if (has_spin_orbit_coupling(calculation)) text += entry("spin-orbit coupling", "yes");
  if (electrons.magnetization) text += entry("fixed moment", *electrons.magnetization);
  text += entry("Exchange-correlation", calculation.functional.name);
  const LongRange& long_range = calculation.long_range;
  if (long_range.d2 || long_range.d3) text += entry("dispersion", long_range.dispersion_name);
  if (long_range.electrostatics_name != LongRange{}.electrostatics_name) {
    text += entry("electrostatics", long_range.electrostatics_name);
  }
  for (const Species& kind : calculation.species) {
    if (kind.hubbard)
      text += entry("Hubbard U", defused(kind.label + '-' + describe_hubbard(kind)));
  }
  text += entry("symmetry operations", calculation.symmetry.size());
  return text + entry("scf convergence threshold", in_rydberg(calculation.scf.tolerance));
}

std::string basis(const Discretization& discretization, const MemoryPlan& plan) {
  const Int3 grid = discretization.grid;
  std::string text = entry("kinetic-energy cutoff", in_rydberg(discretization.wave_cutoff));
  text += entry("charge density cutoff", in_rydberg(discretization.density_cutoff));
  text += entry("FFT grid", fmt::format("{} x {} x {}", grid.x, grid.y, grid.z));
  text += entry("plane waves per k-point",
                fmt::format("about {:.0f}{}", plan.n_plane_waves,
                            discretization.real_orbitals ? ", real orbitals" : ""));
  text += entry("G-vectors", fmt::format("about {:.0f}", plan.n_g_vectors));
  return text + entry("projectors", plan.n_projectors) + "\n";
}

std::string species_table(const std::vector<Species>& species) {
  std::string text = "     species   valence        mass   pseudopotential\n";
  for (const Species& kind : species) {
    text += fmt::format("     {:<8} {:8.2f} {:11.5f}   {} ({})\n", defused(kind.label),
                        kind.pseudo.valence, kind.mass, defused(kind.pseudo.name),
                        kind.pseudo.checksum);
  }
  return text + "\n";
}

std::string structure(const Job& job) {
  const Crystal& crystal = job.calculation.crystal;
  std::string text = fmt::format("     celldm(1)= {:.10f}\n", job.alat);
  text += entry("unit-cell volume", fmt::format("{:.4f} (a.u.)^3", crystal.lattice.volume()));
  text += "\n     crystal axes: (cart. coord. in units of alat)\n";
  for (int i = 0; i < 3; ++i) {
    text += fmt::format("{:15}a({}) = {}\n", "", i + 1,
                        coordinates(crystal.lattice.vectors[i] / job.alat));
  }
  text += "\n     site n.  atom                     positions (alat units)\n";
  int number = 0;
  for (const Atom& atom : crystal.atoms) {
    text += fmt::format("     {0:5}     {1:<6} tau({0:5}) = {2}\n", ++number,
                        defused(job.calculation.species[atom.species].label),
                        coordinates(crystal.lattice.cartesian(atom.position) / job.alat));
  }
  return text + "\n";
}

std::string memory_table(const MemoryPlan& plan) {
  std::string text = entry("memory needed", format_bytes(plan.total_bytes()) +
                                                (plan.layout.n_ranks > 1 ? " per rank" : ""));
  for (const MemoryUse& use : plan.uses) {
    text += fmt::format("       {:<26}{}\n", use.purpose, format_bytes(use.bytes));
  }
  return text + "\n";
}

}  // namespace

std::string program_name() { return "swell " SWELL_VERSION; }

std::string format_bytes(double bytes) {
  constexpr std::array names{"KiB", "MiB", "GiB", "TiB", "PiB"};
  if (bytes < 1024) return fmt::format("{:.0f} B", bytes);
  std::size_t unit = 0;
  for (bytes /= 1024; bytes >= 1024 && unit + 1 < names.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.1f} {}", bytes, names[unit]);
}

std::string defused(const std::string& text) {
  std::string safe = text;
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
  std::replace_if(safe.begin(), safe.end(), is_control, ' ');
  std::replace(safe.begin(), safe.end(), '!', '.');  // Scripts find the energy with `grep !`.
  for (const std::string_view marker : markers) {
    for (auto at = safe.find(marker); at != std::string::npos; at = safe.find(marker, at + 1)) {
      safe.insert(at + 1, 1, '\\');
    }
  }
  return safe;
}

std::string to_string(Smearing smearing) {
  constexpr std::array names{"none", "gaussian", "methfessel-paxton", "marzari-vanderbilt",
                             "fermi-dirac"};
  return names.at(static_cast<std::size_t>(smearing));
}

std::string occupations_name(const Electrons& electrons) {
  if (!electrons.tetrahedra) return electrons.smearing == Smearing::none ? "fixed" : "smearing";
  constexpr std::array names{"tetrahedra", "tetrahedra_lin", "tetrahedra_opt"};
  return names.at(static_cast<std::size_t>(electrons.tetrahedra->scheme));
}

Vec3 in_tpiba(const Job& job, const KPoint& k) {
  return job.alat / (2 * pi) * job.calculation.crystal.lattice.wave_vector(k.position);
}

std::string report_banner() {
  return fmt::format("Program PWSCF v.7.5 output format, written by {}\n\n", program_name());
}

std::string report_kpoints(const Job& job) {
  const Discretization& discretization = job.calculation.discretization;
  std::string text = fmt::format("     number of k points= {:5}\n", discretization.kpoints.size());
  text += "                       cart. coord. in units 2pi/alat\n";
  int number = 0;
  for (const KPoint& k : discretization.kpoints) {
    const Vec3 v = in_tpiba(job, k);
    text += fmt::format("        k({:5}) = ( {:12.8f} {:12.8f} {:12.8f}), wk = {:12.8f}\n",
                        ++number, v.x, v.y, v.z, discretization.band_capacity() * k.weight);
  }
  return text + "\n";
}

std::string report_header(const Job& job, const std::string& device, const MemoryPlan& plan) {
  const Calculation& calculation = job.calculation;
  return origin(job, device, plan.layout) + model(calculation) +
         basis(calculation.discretization, plan) + species_table(calculation.species) +
         structure(job) + report_kpoints(job) + memory_table(plan);
}

}  // namespace swell
