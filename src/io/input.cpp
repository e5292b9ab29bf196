// The stages in order: lines, namelists, keywords, cards, and then pw.x's rules and defaults.
#include "io/input.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/units.hpp"
#include "io/pw/limits.hpp"
#include "io/pw/resolve.hpp"
#include "workflow/constraints.hpp"

namespace swell {
namespace {

using namespace pw;

void require_plain_text(const std::string& text, const Diagnostics& diagnostics) {
  if (text.size() > limits::input_bytes) {
    diagnostics.fail(0, "an input may have at most {} MB. Check that this is the right file.",
                     limits::input_bytes >> 20);
  }
  if (text.find('\0') != std::string::npos) {
    diagnostics.fail(0, "this is not plain text. Save the input as ASCII or UTF-8, not UTF-16.");
  }
}

void require_system_namelist(const Sections& sections, const Diagnostics& diagnostics) {
  const auto is_system = [](const Namelist& namelist) { return namelist.name == "system"; };
  if (std::any_of(sections.namelists.begin(), sections.namelists.end(), is_system)) return;
  diagnostics.fail(0,
                   "there is no &SYSTEM namelist, which every pw.x input has. See docs/input.md.");
}

std::string environment(const char* variable, const std::string& fallback) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0' ? value : fallback;
}

std::string text_or(const Settings& settings, std::string_view name, const std::string& fallback) {
  return settings.is_given(name) && !settings.text(name).empty() ? settings.text(name) : fallback;
}

std::string pseudo_folder(const Settings& settings, const InputOverrides& overrides) {
  const std::string usual = environment("HOME", ".") + "/espresso/pseudo";
  return overrides.pseudo_dir.value_or(
      text_or(settings, "pseudo_dir", environment("ESPRESSO_PSEUDO", usual)));
}

Calculation resolve_calculation(const Input& input, const Structure& structure,
                                const std::string& pseudo_dir,
                                std::optional<MotionOptions>& motion) {
  const Settings& settings = input.settings;
  Calculation calculation;
  if (settings.text("calculation") == "nscf") calculation.task = Task::nscf;
  if (settings.text("calculation") == "bands") calculation.task = Task::bands;
  calculation.crystal = structure.crystal;
  calculation.species = resolve_species(input, pseudo_dir);
  resolve_hubbard(input, calculation.species);
  check_spinor_keywords(input, calculation.species);
  calculation.functional = resolve_functional(input, calculation.species);
  calculation.electrons = resolve_electrons(input, calculation.crystal, calculation.species);
  calculation.discretization = resolve_basis(input, calculation.crystal, calculation.species);
  calculation.symmetry = resolve_symmetry(input, calculation);
  motion = resolve_motion(input, calculation);
  if (motion) {
    calculation.symmetry =
        lasting_symmetry(calculation.symmetry, structure.crystal.lattice, *motion);
  }
  calculation.discretization.kpoints = resolve_kpoints(input, structure, calculation.symmetry);
  resolve_tetrahedra(input, calculation);
  require_enough_plane_waves(input, calculation);

  calculation.scf.tolerance = settings.real("conv_thr") * units::rydberg;
  calculation.scf.max_steps = settings.integer("electron_maxstep");
  calculation.scf.accurate_empty_bands = settings.logical("diago_full_acc");
  calculation.wants_forces = settings.logical("tprnfor");
  calculation.wants_stress = settings.logical("tstress");
  resolve_electrostatics(input, structure.alat, calculation);
  resolve_dispersion(input, calculation);
  calculation.wants_projections = resolve_projections(input, calculation);
  return calculation;
}

void set_controls(const Settings& settings, const InputOverrides& overrides, Job& job) {
  job.kind = settings.text("calculation");
  job.title = settings.text("title");
  job.prefix = text_or(settings, "prefix", overrides.default_prefix.value_or("pwscf"));
  job.outdir =
      overrides.outdir.value_or(text_or(settings, "outdir", environment("ESPRESSO_TMPDIR", "./")));
  job.saves_orbitals = settings.text("disk_io") != "none";
  job.restarts = settings.text("restart_mode") == "restart";
  job.starts_from_saved_density = settings.text("startingpot") == "file";
  job.starts_from_saved_orbitals = settings.text("startingwfc") == "file";
  job.scf_must_converge = settings.logical("scf_must_converge");
  job.verbose = settings.text("verbosity") == "high";
  job.dry_run = settings.is_given("nstep") && settings.integer("nstep") == 0;
  if (settings.is_given("max_seconds")) job.max_seconds = settings.real("max_seconds");
}

}  // namespace

Job read_job(const std::string& text, const std::string& file_name,
             const InputOverrides& overrides) {
  Diagnostics diagnostics{file_name};
  require_plain_text(text, diagnostics);
  const Sections sections = read_namelists(clean_lines(text), diagnostics);
  const Settings settings{sections.namelists, diagnostics};
  require_system_namelist(sections, diagnostics);
  const int n_atoms = settings.integer("nat");
  const Cards cards =
      read_cards(sections.card_lines, settings.integer("ntyp"), n_atoms, diagnostics);

  const Input input{settings, cards, diagnostics};
  Structure structure = resolve_structure(input);
  if (overrides.crystal) structure.crystal = *overrides.crystal;
  Job job{.position_unit = cards.positions.option.empty() ? "alat" : cards.positions.option,
          .file = file_name,
          .text = text,
          .alat = structure.alat};
  job.calculation =
      resolve_calculation(input, structure, pseudo_folder(settings, overrides), job.motion);
  job.path = resolve_path(input);
  set_controls(settings, overrides, job);
  job.calculation.scf.precision = overrides.precision;
  job.warnings = diagnostics.warnings();
  job.cutoff_location = diagnostics.location(settings.line("ecutwfc"));
  return job;
}

}  // namespace swell
