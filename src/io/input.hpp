// Reads a pw.x input file into a calculation.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "scf/calculation.hpp"
#include "workflow/ionic_state.hpp"
#include "workflow/motion_options.hpp"

namespace swell {

class SavedRun;

/// What the command line says about an input.
struct InputOverrides {
  /// These two take the place of the input's own keywords.
  std::optional<std::string> outdir;
  std::optional<std::string> pseudo_dir;
  /// Replaces 'pwscf' as the prefix of an input that names none.
  std::optional<std::string> default_prefix;
  /// Replaces the input's cell and positions.
  std::optional<Crystal> crystal;
  Precision precision = Precision::mixed;
};

/// A k-point that gets a tick in a plot of the bands.
struct PathMark {
  int kpoint = 0;
  /// May be empty.
  std::string label;
  bool follows_jump = false;
};

/// A calculation, and what the input says about running and saving it.
struct Job {
  Calculation calculation;
  /// Present if the ions move. The run then keeps `calculation` and `ions` up to date.
  std::optional<MotionOptions> motion;
  IonicState ions;
  /// Of ATOMIC_POSITIONS.
  std::string position_unit;
  std::string file;
  /// The input as it was read.
  std::string text;
  /// The value of the keyword `calculation`.
  std::string kind;
  std::string title;
  std::string prefix;
  std::string outdir;
  /// pw.x's lattice parameter, in bohr.
  double alat = 0;
  std::vector<PathMark> path;
  /// The source of the density of 'nscf' and 'bands', once adopt_earlier_run has found it.
  std::shared_ptr<const SavedRun> earlier_run;
  /// False for disk_io = 'none'.
  bool saves_orbitals = true;
  bool scf_must_converge = true;
  /// verbosity = 'high'
  bool verbose = false;
  /// nstep = 0
  bool dry_run = false;
  std::optional<double> max_seconds;
  /// restart_mode = 'restart'
  bool restarts = false;
  /// startingpot and startingwfc = 'file'
  bool starts_from_saved_density = false;
  bool starts_from_saved_orbitals = false;
  /// Each starts with its file and line.
  std::vector<std::string> warnings;
  /// Where ecutwfc is set, for the refusal of a run that does not fit in memory.
  Location cutoff_location;
};

/// Reads the pseudopotentials that `text` names and resolves every default as pw.x does.
/// `file_name` is used in messages alone. Throws InputError.
Job read_job(const std::string& text, const std::string& file_name,
             const InputOverrides& overrides = {});

/// The manual's page of keywords, in Markdown.
std::string keyword_reference();

}  // namespace swell
