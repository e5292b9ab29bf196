#include "io/restart.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <filesystem>

#include "io/job_files.hpp"
#include "io/output_files.hpp"
#include "io/report.hpp"
#include "io/saved_run.hpp"
#include "io/system_differences.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;

std::function<OrbitalCoefficients(int, int)> orbitals_of(const SavedRun& saved) {
  return [saved](int spin, int k) { return saved.orbitals(spin, k); };
}

void require_same_run(const SavedRun& saved, const Job& job) {
  const Calculation& there = saved.system();
  const Calculation& here = job.calculation;
  Differences kind;
  if (saved.kind() != job.kind) {
    kind.push_back(fmt::format("calculation ({} there, {} here)", saved.kind(), job.kind));
  }
  require_no_differences(
      saved.path(),
      {kind, composition_differences(there, here),
       geometry_differences(there.crystal, here.crystal), model_differences(there, here),
       grid_differences(there.discretization, here.discretization),
       kpoint_differences(there.discretization, here.discretization),
       filling_differences(there.electrons, here.electrons)},
      "Restart with the input that wrote it, or start from scratch, where startingpot = 'file' "
      "can take its density.");
}

SavedState continue_from(const SavedRun& saved, const Job& job) {
  require_same_run(saved, job);
  saved.verify();
  SavedState state{
      .density = saved.next_density(), .history = saved.history(), .mixer = saved.mixer()};
  if (saved.has_orbitals()) state.orbitals = orbitals_of(saved);
  for (const ScfStep& step : state.history) {
    state.error = std::min(step.accuracy, state.error.value_or(step.accuracy));
  }
  print(fmt::format("     Continuing from {}\n\n", defused(saved.path())));
  return state;
}

/// How far the energy of a saved density is from that of this calculation.
double expected_error(const SavedRun& saved, const Calculation& here) {
  const Calculation& there = saved.system();
  const bool is_same = geometry_differences(there.crystal, here.crystal).empty() &&
                       model_differences(there, here).empty() &&
                       kpoint_differences(there.discretization, here.discretization).empty();
  const std::vector<ScfStep> history = saved.history();
  return std::max(history.empty() ? 0 : history.back().accuracy,
                  is_same ? here.scf.tolerance : 1e-5 * here.electrons.count);
}

bool can_give_orbitals(const SavedRun& saved, const Job& job) {
  const bool has_kpoints =
      kpoint_differences(saved.system().discretization, job.calculation.discretization).empty();
  if (has_kpoints && saved.has_orbitals()) return true;
  spdlog::warn("{}: startingwfc = 'file', but {} has {}. Starting from atomic orbitals.", job.file,
               saved.path(), has_kpoints ? "no orbitals" : "other k-points");
  return false;
}

SavedState guess_from(const SavedRun& saved, const Job& job) {
  require_no_differences(saved.path(), {composition_differences(saved.system(), job.calculation)},
                         "Remove startingpot and startingwfc, or choose another prefix.");
  SavedState state;
  if (job.starts_from_saved_density) {
    state.density = saved.next_density();
    state.error = expected_error(saved, job.calculation);
    print(fmt::format("     The starting density is read from {}\n\n", defused(saved.path())));
  }
  if (job.starts_from_saved_orbitals && can_give_orbitals(saved, job)) {
    state.orbitals = orbitals_of(saved);
    print(fmt::format("     The starting orbitals are read from {}\n\n", defused(saved.path())));
  }
  return state;
}

}  // namespace

SavedState find_saved_state(const Job& job) {
  if (job.kind == "nscf" || job.kind == "bands") return {};
  const std::string checkpoint = checkpoint_path(job);
  const bool has_checkpoint = fs::exists(checkpoint);
  if (job.restarts) {
    if (has_checkpoint) return continue_from(SavedRun{checkpoint}, job);
    spdlog::warn("{}: there is no checkpoint {} yet. Starting afresh.", job.file, checkpoint);
  }
  if (!job.starts_from_saved_density && !job.starts_from_saved_orbitals) return {};
  // A run that finishes removes its checkpoint, so one that is there is newer than the result.
  const std::string newest = has_checkpoint ? checkpoint : result_path(job);
  if (fs::exists(newest)) return guess_from(SavedRun{newest}, job);
  spdlog::warn("{}: there is no {} to start from. Starting from atoms.", job.file, newest);
  return {};
}

}  // namespace swell
