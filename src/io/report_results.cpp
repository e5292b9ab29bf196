// What the report says during and after the SCF cycle.
#include <fmt/format.h>

#include <cmath>
#include <span>
#include <string_view>

#include "core/units.hpp"
#include "io/hubbard_output.hpp"
#include "io/long_range_output.hpp"
#include "io/report.hpp"
#include "io/spectrum_output.hpp"

namespace swell {
namespace {

using units::electronvolt;
using units::rydberg;

/// Eight to a line: ASE counts on it to skip the occupations.
std::string number_block(std::span<const double> values, double unit) {
  std::string text;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool ends_line = i % 8 == 7 || i + 1 == values.size();
    text += fmt::format("{} {:8.4f}{}", i % 8 == 0 ? "  " : "", values[i] / unit,
                        ends_line ? "\n" : "");
  }
  return text + "\n";
}

std::string bands(const Job& job, const GroundState& state) {
  const Discretization& discretization = job.calculation.discretization;
  const std::size_t n_bands = job.calculation.electrons.n_bands;
  std::string text;
  std::size_t first = 0;
  for (int spin = 0; spin < discretization.n_spins; ++spin) {
    if (discretization.n_spins == 2) {
      text += fmt::format(" ------ SPIN {} ------\n\n", spin == 0 ? "UP" : "DOWN");
    }
    for (std::size_t k = 0; k < discretization.kpoints.size(); ++k, first += n_bands) {
      const Vec3 v = in_tpiba(job, discretization.kpoints[k]);
      text += fmt::format("          k = {:7.4f} {:7.4f} {:7.4f} ({:6} PWs)   bands (ev):\n\n", v.x,
                          v.y, v.z, state.n_plane_waves[k]);
      text += number_block({&state.eigenvalues[first], n_bands}, electronvolt);
      if (job.verbose && !state.occupations.empty()) {
        text += "     occupation numbers\n" + number_block({&state.occupations[first], n_bands}, 1);
      }
    }
  }
  return text;
}

std::string levels(const GroundState& state) {
  const auto in_ev = [](double level) { return fmt::format("{:10.4f}", level / electronvolt); };
  const auto& fermi = state.fermi_levels;
  if (fermi.size() == 1) return fmt::format("     the Fermi energy is {} ev\n\n", in_ev(fermi[0]));
  if (fermi.size() == 2) {
    return fmt::format("     the spin up/dw Fermi energies are {} {} ev\n\n", in_ev(fermi[0]),
                       in_ev(fermi[1]));
  }
  const std::string highest = in_ev(state.highest_occupied.value());
  if (!state.lowest_unoccupied) return "     highest occupied level (ev): " + highest + "\n\n";
  return fmt::format("     highest occupied, lowest unoccupied level (ev): {} {}\n\n", highest,
                     in_ev(*state.lowest_unoccupied));
}

std::string term_label(const std::string& name) {
  if (name == "one_electron") return "one-electron contribution";
  if (name == "smearing") return "smearing contrib. (-TS)";
  if (name == "paw_one_center") return "one-center paw contrib.";
  if (name == "dispersion") return "Dispersion Correction";
  if (name == "electric_field") return "electric field correction";
  if (name == "hubbard") return "Hubbard energy";
  return name + " contribution";
}

std::string energy_line(std::string_view label, double energy) {
  return fmt::format("{:<26}= {:16.8f} Ry\n", label, energy / rydberg);
}

std::string energies(const GroundState& state) {
  std::string text = "!    " + energy_line("total energy", state.energy);
  text += fmt::format("     estimated scf accuracy    < {:16.1e} Ry\n\n",
                      state.history.back().accuracy / rydberg);
  for (const EnergyTerm& term : grouped_terms(state.terms)) {
    text += "     " + energy_line(term_label(term.name), term.value);
  }
  return text + "\n";
}

std::string magnetization(const ScfStep& step, bool is_vector) {
  const Vec3 m = step.moment;
  const std::string total = is_vector ? fmt::format("{:9.4f} {:9.4f} {:9.4f}", m.x, m.y, m.z)
                                      : fmt::format("{:9.4f}", step.magnetization);
  return fmt::format(
      "     total magnetization       = {} Bohr mag/cell\n"
      "     absolute magnetization    = {:9.4f} Bohr mag/cell\n\n",
      total, step.absolute_magnetization);
}

std::string forces(const Crystal& crystal, const std::vector<Vec3>& forces) {
  std::string text = "     Forces acting on atoms (cartesian axes, Ry/au):\n\n";
  double sum_of_squares = 0;
  for (std::size_t atom = 0; atom < forces.size(); ++atom) {
    const Vec3 f = forces[atom] / rydberg;
    sum_of_squares += dot(f, f);
    text += fmt::format("     atom {:4} type {:2}   force =  {:13.8f} {:13.8f} {:13.8f}\n",
                        atom + 1, crystal.atoms[atom].species + 1, f.x, f.y, f.z);
  }
  return text + fmt::format("\n     Total force = {:12.6f}\n\n", std::sqrt(sum_of_squares));
}

std::string stress(const Mat3& sigma) {
  std::string text = fmt::format("{:10}total   stress  (Ry/bohr**3) {:18}(kbar)     P= {:11.2f}\n",
                                 "", "", trace(sigma) / 3 / units::kilobar);
  for (int row = 0; row < 3; ++row) {
    const Vec3 atomic = sigma[row] / rydberg;
    const Vec3 kbar = sigma[row] / units::kilobar;
    text += fmt::format(" {:12.8f} {:12.8f} {:12.8f}     {:11.2f} {:11.2f} {:11.2f}\n", atomic.x,
                        atomic.y, atomic.z, kbar.x, kbar.y, kbar.z);
  }
  return text + "\n";
}

}  // namespace

std::vector<EnergyTerm> grouped_terms(const std::vector<EnergyTerm>& terms) {
  std::vector<EnergyTerm> groups{{.name = "one_electron"}};
  for (const EnergyTerm& term : terms) {
    if (term.name == "kinetic" || term.name == "local" || term.name == "nonlocal") {
      groups.front().value += term.value;
    } else {
      groups.push_back(term);
    }
  }
  return groups;
}

std::string spin_name(const Discretization& discretization) {
  if (discretization.noncollinear_moments) return "noncollinear";
  if (discretization.spinors) return "nonmagnetic spinors";
  return discretization.n_spins == 2 ? "collinear" : "none";
}

bool has_spin_orbit_coupling(const Calculation& calculation) {
  return std::any_of(calculation.species.begin(), calculation.species.end(),
                     [](const Species& species) { return !species.pseudo.projector_j.empty(); });
}

std::string report_step(std::span<const ScfStep> history, int n_fields) {
  const ScfStep& step = history.back();
  std::string text;
  if (history.size() == 1) {
    text = fmt::format("      step         energy (Ry)  accuracy (Ry){}   H/band   seconds\n",
                       n_fields > 1 ? "    moment  |moment|" : "");
  }
  text += fmt::format("     {:5} {:19.8f} {:14.2e}", history.size(), step.energy / rydberg,
                      step.accuracy / rydberg);
  if (n_fields > 1) {
    text += fmt::format(" {:9.4f} {:9.4f}", step.magnetization, step.absolute_magnetization);
  }
  return text + fmt::format(" {:8.1f} {:9.3f}\n", step.applications, step.seconds);
}

std::string report_results(const Job& job, const GroundState& state) {
  if (job.calculation.task != Task::scf) {
    if (state.stopped) return "\n     Maximum CPU time exceeded\n\n";
    return "\n     End of band structure calculation\n\n" + bands(job, state) + levels(state) +
           report_spectrum(job.calculation, state);
  }
  const std::size_t n_steps = state.history.size();
  if (!state.converged) {
    return fmt::format("\n{}     convergence NOT achieved after {:3} iterations: stopping\n\n",
                       state.stopped ? "     Maximum CPU time exceeded\n" : "", n_steps);
  }
  std::string text = "\n";
  if (!state.eigenvalues.empty()) {
    text += "     End of self-consistent calculation\n\n" + bands(job, state) + levels(state);
  }
  text += report_hubbard(job.calculation, state) + energies(state) + report_long_range(state);
  if (const int n_fields = job.calculation.discretization.n_fields(); n_fields > 1) {
    text += magnetization(state.history.back(), n_fields == 4);
  }
  text += fmt::format("     convergence has been achieved in {:3} iterations\n\n", n_steps);
  if (!state.forces.empty()) text += forces(job.calculation.crystal, state.forces);
  if (state.stress) text += stress(*state.stress);
  return state.eigenvalues.empty() ? text : text + report_spectrum(job.calculation, state);
}

std::string report_timings(const std::vector<Timing>& timings, double seconds, double peak_bytes) {
  std::string text =
      fmt::format("     {:<32} {:>10} {:>7} {:>8}\n", "timing", "seconds", "share", "calls");
  for (const Timing& row : timings) {
    const std::string name = std::string(2 * static_cast<std::size_t>(row.depth), ' ') + row.name;
    text += fmt::format("     {:<32} {:10.3f} {:6.1f}% {:8}\n", name, row.seconds,
                        100 * row.seconds / seconds, row.calls);
  }
  return text + fmt::format("     {:<32} {:10.3f}\n\n     {:<26}= {}\n\n", "whole run", seconds,
                            "peak memory", format_bytes(peak_bytes));
}

std::string report_rank_work(linalg::GemmWork work, const std::vector<Traffic>& traffic) {
  std::string text =
      fmt::format("     work of rank 0\n       {:<24}= {:.3e} flop in FP64, {:.3e} in FP32\n",
                  "GEMM", work.double_precision, work.single_precision);
  for (const Traffic& kind : traffic) {
    text += fmt::format("       {:<24}= {:.3e} bytes in {} calls\n", kind.operation, kind.bytes,
                        kind.calls);
  }
  return text + "\n";
}

}  // namespace swell
