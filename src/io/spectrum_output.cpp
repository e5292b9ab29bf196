#include "io/spectrum_output.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "core/units.hpp"
#include "io/report.hpp"
#include "workflow/density_of_states.hpp"
#include "workflow/spectrum.hpp"

namespace swell {
namespace {

using hdf5::Writer;
using units::electronvolt;

/// Of one atom, by angular momentum.
struct AtomPopulation {
  std::array<double, max_angular_momentum + 1> charge{};
  std::array<double, max_angular_momentum + 1> moment{};
  int highest_l = -1;
};

template <class Values>
double sum(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

std::vector<AtomPopulation> by_atom(const Calculation& calculation,
                                    const std::vector<double>& populations) {
  const std::vector<OrbitalLabel> labels = orbital_labels(calculation);
  std::vector<AtomPopulation> atoms(calculation.crystal.atoms.size());
  for (std::size_t i = 0; i < populations.size(); ++i) {
    const OrbitalLabel& label = labels[i % labels.size()];
    AtomPopulation& atom = atoms[label.atom];
    atom.charge[label.l] += populations[i];
    atom.moment[label.l] += i < labels.size() ? populations[i] : -populations[i];
    atom.highest_l = std::max(atom.highest_l, label.l);
  }
  return atoms;
}

std::string report_gap(const Calculation& calculation, const BandGap& gap) {
  const auto edge = [&](const char* name, double level, int k) {
    const Vec3 at = calculation.discretization.kpoints[k].position;
    return fmt::format("     {:<26}= {:9.4f} ev at point {}, ({:.4f}, {:.4f}, {:.4f}) crystal\n",
                       name, level / electronvolt, k + 1, at.x, at.y, at.z);
  };
  return fmt::format("     {:<26}= {:9.4f} ev, among these k-points\n     {:<26}= {:9.4f} ev\n",
                     "band gap", gap.width() / electronvolt, "smallest direct gap",
                     gap.direct / electronvolt) +
         edge("valence band top", gap.valence_top, gap.valence_kpoint) +
         edge("conduction band bottom", gap.conduction_bottom, gap.conduction_kpoint) + "\n";
}

std::string report_populations(const Calculation& calculation,
                               const std::vector<double>& populations) {
  const bool has_spin = calculation.discretization.n_spins == 2;
  std::string text = fmt::format("     Lowdin charges\n      site  species  electrons{}   by l\n",
                                 has_spin ? "    moment" : "");
  int index = 0;
  for (const AtomPopulation& atom : by_atom(calculation, populations)) {
    const Species& species = calculation.species[calculation.crystal.atoms[index++].species];
    text +=
        fmt::format("     {:5}  {:<8} {:9.4f}", index, defused(species.label), sum(atom.charge));
    if (has_spin) text += fmt::format(" {:9.4f}", sum(atom.moment));
    for (int l = 0; l <= atom.highest_l; ++l) {
      text += fmt::format("   {} {:7.4f}", "spdf"[l], atom.charge[l]);
    }
    text += "\n";
  }
  return text + fmt::format("     {:<26}= {:9.4f}\n\n", "spilling",
                            1 - sum(populations) / calculation.electrons.count);
}

void write_gap(Writer& file, const BandGap& gap) {
  file.write_scalar("gap/width", "hartree", gap.width());
  file.write_scalar("gap/direct", "hartree", gap.direct);
  file.write("gap/edges", "hartree", std::vector{gap.valence_top, gap.conduction_bottom});
  file.write("gap/kpoints", "1", std::vector{gap.valence_kpoint, gap.conduction_kpoint});
}

void write_dos(Writer& file, const DensityOfStates& dos, Index n_spins) {
  const Index n_energies = std::ssize(dos.energies);
  file.write("dos/energies", "hartree", dos.energies);
  file.write("dos/total", "1/hartree", dos.total, {n_spins, n_energies});
  if (dos.projected.empty()) return;
  file.write("dos/projected", "1/hartree", dos.projected,
             {n_spins, n_energies, std::ssize(dos.projected) / std::ssize(dos.total)});
}

void write_projections(Writer& file, const Calculation& calculation, const GroundState& state) {
  std::vector<int> rows;
  std::vector<std::string> names;
  for (const OrbitalLabel& label : orbital_labels(calculation)) {
    rows.insert(rows.end(), {label.atom, label.shell, label.l, label.m});
    const Species& species = calculation.species[calculation.crystal.atoms[label.atom].species];
    const std::string& name = species.pseudo.orbitals[label.shell].label;
    names.push_back(name.empty() ? std::string(1, "SPDF"[label.l]) : name);
  }
  file.write("projections/orbitals", "1", rows, {std::ssize(names), 4});
  file.write_texts("projections/shells", names);
  file.write("projections/weights", "1", state.projections,
             {calculation.discretization.n_spins, std::ssize(calculation.discretization.kpoints),
              calculation.electrons.n_bands, std::ssize(names)});
}

void write_populations(Writer& file, const Calculation& calculation,
                       const std::vector<double>& populations) {
  const Index n_spins = calculation.discretization.n_spins;
  std::vector<double> charges;
  std::vector<double> moments;
  for (const AtomPopulation& atom : by_atom(calculation, populations)) {
    charges.push_back(sum(atom.charge));
    moments.push_back(sum(atom.moment));
  }
  file.write("loewdin/populations", "1", populations, {n_spins, std::ssize(populations) / n_spins});
  file.write("loewdin/charges", "1", charges);
  if (n_spins == 2) file.write("loewdin/moments", "bohr_magneton", moments);
  file.write_scalar("loewdin/spilling", "1", 1 - sum(populations) / calculation.electrons.count);
}

/// A jump has no length.
void write_path(Writer& file, const Job& job) {
  const std::vector<KPoint>& kpoints = job.calculation.discretization.kpoints;
  std::vector<double> distances(kpoints.size());
  for (std::size_t k = 1; k < kpoints.size(); ++k) {
    const Vec3 step = kpoints[k].position - kpoints[k - 1].position;
    distances[k] = norm(job.calculation.crystal.lattice.wave_vector(step));
  }
  std::vector<int> corners;
  std::vector<std::string> labels;
  for (const PathMark& mark : job.path) {
    corners.push_back(mark.kpoint);
    labels.push_back(mark.label);
    if (mark.follows_jump) distances[mark.kpoint] = 0;
  }
  std::partial_sum(distances.begin(), distances.end(), distances.begin());
  file.write("path/distances", "1/bohr", distances);
  if (corners.empty()) return;
  file.write("path/corners", "1", corners);
  file.write_texts("path/labels", labels);
}

}  // namespace

std::string report_spectrum(const Calculation& calculation, const GroundState& state) {
  const auto gap = find_band_gap(calculation, state);
  const std::vector<double> populations = loewdin_populations(calculation, state);
  return (gap ? report_gap(calculation, *gap) : "") +
         (populations.empty() ? "" : report_populations(calculation, populations));
}

void warn_of_too_few_bands(const Job& job, const GroundState& state) {
  const double filling = filling_of_highest_band(job.calculation, state);
  if (state.fermi_levels.empty() || filling < 1e-3) return;
  const int n_bands = job.calculation.electrons.n_bands;
  spdlog::warn(
      "{}: the highest band, number {}, is occupied (by up to {:.3g}), so the results may change "
      "with more bands. Raise nbnd, for example to {}.",
      job.file, n_bands, filling, n_bands + std::max(4, n_bands / 5));
}

void write_spectrum(Writer& file, const Job& job, const Calculation& calculation,
                    const GroundState& state) {
  if (!state.projections.empty()) write_projections(file, calculation, state);
  if (!state.converged) return;
  if (const auto gap = find_band_gap(calculation, state)) write_gap(file, *gap);
  if (calculation.task == Task::bands) {
    write_path(file, job);
  } else if (calculation.task == Task::nscf || calculation.wants_projections) {
    write_dos(file, density_of_states(calculation, state), calculation.discretization.n_spins);
  }
  const std::vector<double> populations = loewdin_populations(calculation, state);
  if (!populations.empty()) write_populations(file, calculation, populations);
}

}  // namespace swell
