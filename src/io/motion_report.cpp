#include "io/motion_report.hpp"

#include <fmt/format.h>

#include "core/units.hpp"
#include "io/output_files.hpp"
#include "io/report.hpp"
#include "workflow/integrator.hpp"
#include "workflow/optimizer.hpp"

namespace swell {
namespace {

using units::kilobar;
using units::rydberg;

std::string components(Vec3 v) {
  return fmt::format("{:16.10f} {:16.10f} {:16.10f}", v.x, v.y, v.z);
}

/// A geometry as cards of an input. ASE expects the cell exactly five lines above the atoms.
std::string geometry(const Job& job, const Crystal& crystal) {
  std::string text;
  if (job.motion->moves_cell()) {
    text +=
        fmt::format("     new unit-cell volume      = {:.5f} a.u.^3\n\n", crystal.lattice.volume());
    text += "CELL_PARAMETERS (angstrom)\n";
    for (int i = 0; i < 3; ++i)
      text += components(crystal.lattice.vectors[i] / units::angstrom) + "\n";
    text += "\n";
  }
  // Beside a cell in ångström, alat would be read as the length of its first vector.
  const bool is_crystal =
      job.position_unit == "crystal" || (job.position_unit == "alat" && job.motion->moves_cell());
  text += fmt::format("ATOMIC_POSITIONS ({})\n", is_crystal ? "crystal" : job.position_unit);
  const double unit = job.position_unit == "alat"       ? job.alat
                      : job.position_unit == "angstrom" ? units::angstrom
                                                        : 1;
  for (std::size_t a = 0; a < crystal.atoms.size(); ++a) {
    const Atom& atom = crystal.atoms[a];
    const Vec3 x = is_crystal ? atom.position : crystal.lattice.cartesian(atom.position) / unit;
    text += fmt::format("{:<6} {}", defused(job.calculation.species[atom.species].label),
                        components(x));
    const Int3 free = job.motion->movable[a];
    text +=
        free == Int3{1, 1, 1} ? "\n" : fmt::format("    {}   {}   {}\n", free.x, free.y, free.z);
  }
  return text;
}

std::string errors(const Residuals& now, const RelaxOptions& options) {
  std::string text = fmt::format(
      "     Energy error            = {:12.1E} Ry\n"
      "     Gradient error          = {:12.1E} Ry/Bohr\n",
      std::abs(now.energy) / rydberg, now.force / rydberg);
  if (!options.cell) return text;
  return text + fmt::format("     Cell gradient error     = {:12.1E} kbar\n", now.stress / kilobar);
}

std::string relaxation_step(const Job& job) {
  const RelaxOptions& options = *job.motion->relaxation;
  const std::vector<IonicStep>& steps = job.ions.steps;
  const char* const quantity = options.cell ? "enthalpy" : "energy";
  const double value = enthalpy(steps.back(), options) / rydberg;
  std::string text = errors(residuals(steps, options), options) + "\n";
  if (job.ions.finished) {
    text += fmt::format("     bfgs converged in {:3} scf cycles and {:3} bfgs steps\n\n",
                        steps.size(), steps.size() - 1);
    text += "     End of BFGS Geometry Optimization\n\n";
    text += fmt::format("     Final {:<8} = {:18.10f} Ry\n\n", quantity, value);
    text +=
        "Begin final coordinates\n" + geometry(job, job.ions.next) + "End final coordinates\n\n";
    if (!options.cell) return text;
    return text + "     Final scf calculation at the relaxed structure, in a new basis.\n\n" +
           report_kpoints(job);
  }
  text += fmt::format("     number of scf cycles    = {:3}\n", steps.size());
  text += fmt::format("     {:<8} new            = {:18.10f} Ry{}\n", quantity, value,
                      steps.back().accepted ? "" : " (uphill: going back)");
  text += fmt::format("     new trust radius        = {:18.10f} bohr\n\n", job.ions.trust_radius);
  return text + geometry(job, job.ions.next) + "\n";
}

std::string dynamics_step(const Job& job) {
  const Integrator integrator{*job.motion, job.calculation.crystal.atoms, job.calculation.species};
  const IonicStep& step = job.ions.steps.back();
  const double kinetic = integrator.kinetic_energy(step.velocities);
  const double time = static_cast<double>(job.ions.steps.size()) * job.motion->dynamics->time_step;
  return fmt::format(
      "     Entering Dynamics:    iteration = {:5}\n"
      "                           time      = {:8.4f} pico-seconds\n\n{}\n"
      "     kinetic energy (Ekin) = {:18.8f} Ry\n"
      "     temperature           = {:18.8f} K\n"
      "     Ekin + Etot (const)   = {:18.8f} Ry\n\n{}",
      job.ions.steps.size(), time / (1000 * units::femtosecond), geometry(job, job.ions.next),
      kinetic / rydberg, integrator.temperature(step.velocities) / units::kelvin,
      (kinetic + step.energy) / rydberg,
      job.ions.finished ? "     End of molecular dynamics calculation\n\n" : "");
}

/// The basis of the first cell has hidden this much, the Pulay stress.
std::string stress_in_new_basis(const Job& job, const GroundState& state) {
  const IonicStep last{.crystal = job.calculation.crystal, .stress = state.stress};
  return fmt::format(
      "     In the new basis the stress is {:.2f} kbar off its target. If that is too much, relax\n"
      "     again from this cell, or raise ecutwfc.\n\n",
      residuals({last}, *job.motion->relaxation).stress / kilobar);
}

}  // namespace

std::string report_ionic_step(const Job& job) {
  return job.motion->dynamics ? dynamics_step(job) : relaxation_step(job);
}

GroundState run_motion(const Executor& exec, Job& job, const MemoryPlan& plan,
                       const RunHooks& hooks) {
  // The header has the input's geometry, which readers would take for that of the next results.
  if (hooks.start.ions) print(fmt::format("\n{}\n", geometry(job, hooks.start.ions->next)));
  const MotionObserver observer{
      .on_scf = [&](const GroundState& state) { print(report_results(job, state)); },
      .on_step = [&] { print(report_ionic_step(job)); }};
  GroundState state =
      move_ions(exec, job.calculation, job.ions, *job.motion, plan, hooks, observer);
  if (state.converged && job.motion->moves_cell()) print(stress_in_new_basis(job, state));
  if (!state.converged && !state.forces.empty()) {
    print(state.stopped ? "     Maximum CPU time exceeded\n\n"
                        : "     The maximum number of steps has been reached.\n\n");
  }
  return state;
}

std::string describe_unrelaxed(const Job& job) {
  const RelaxOptions& options = *job.motion->relaxation;
  const Residuals now = residuals(job.ions.steps, options);
  std::string text = fmt::format(
      "not relaxed after {} ionic steps: the energy changed by {:.1e} Ry (etot_conv_thr {:.1e}) "
      "and "
      "the largest force is {:.1e} Ry/bohr (forc_conv_thr {:.1e})",
      job.ions.steps.size(), std::abs(now.energy) / rydberg, options.energy_tolerance / rydberg,
      now.force / rydberg, options.force_tolerance / rydberg);
  if (options.cell) {
    text += fmt::format("; the stress is {:.2g} kbar off (press_conv_thr {:.2g})",
                        now.stress / kilobar, options.cell->stress_tolerance / kilobar);
  }
  return text + ". Raise nstep, or lower conv_thr if the forces are noisy.";
}

}  // namespace swell
