#include "io/restart.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <filesystem>

#include "io/ionic_history.hpp"
#include "io/job_files.hpp"
#include "io/launch.hpp"
#include "io/output_files.hpp"
#include "io/report.hpp"
#include "io/saved_run.hpp"
#include "io/system_differences.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;

std::optional<IonicState> ions_of(const SavedRun& saved, const Job& job) {
  if (!job.motion || saved.kind() != job.kind) return std::nullopt;
  return saved.read([&](const hdf5::Reader& file) {
    return read_ionic_history(file, saved.system().crystal.atoms);
  });
}

/// The memory was planned for the input's cell, and the sizes of tables follow the strain.
void require_plausible_cell(const SavedRun& saved, const Lattice& cell, const Lattice& first) {
  constexpr double largest_stretch = 10;
  for (int axis = 0; axis < 3; ++axis) {
    if (norm(cell.vectors[axis]) < largest_stretch * norm(first.vectors[axis]) &&
        norm(cell.reciprocal()[axis]) < largest_stretch * norm(first.reciprocal()[axis])) {
      continue;
    }
    throw InputError{{saved.path()},
                     "its cell has changed more than tenfold. Start a new run from that cell."};
  }
}

void require_same_run(const SavedRun& saved, const std::optional<IonicState>& ions,
                      const Job& job) {
  Calculation there = saved.system();
  const Calculation& here = job.calculation;
  // The input holds the first geometry, and a relaxed cell has grids of its own.
  if (ions) there.crystal = ions->steps.empty() ? ions->next : ions->steps.front().crystal;
  if (ions && ions->finished) there.discretization.grid = here.discretization.grid;
  Differences kind;
  if (saved.kind() != job.kind) {
    kind.push_back(fmt::format("calculation ({} there, {} here)", saved.kind(), job.kind));
  }
  require_no_differences(
      saved.path(),
      {kind, composition_differences(there, here),
       geometry_differences(there.crystal, here.crystal), model_differences(there, here),
       dispersion_differences(there.long_range, here.long_range),
       grid_differences(there.discretization, here.discretization),
       kpoint_differences(there.discretization, here.discretization),
       filling_differences(there.electrons, here.electrons)},
      "Restart with the input that wrote it, or start from scratch, where startingpot = 'file' "
      "can take its density.");
}

SavedState continue_from(const SavedRun& saved, const Job& job) {
  const std::optional<IonicState> ions = ions_of(saved, job);
  require_same_run(saved, ions, job);
  if (all_ranks().is_root()) saved.verify();
  if (ions && !ions->steps.empty()) {
    for (const Crystal& crystal : {ions->steps.back().crystal, ions->next}) {
      require_plausible_cell(saved, crystal.lattice, job.calculation.crystal.lattice);
    }
  }
  SavedState state{.density = saved.next_density(),
                   .history = saved.history(),
                   .mixer = saved.mixer(),
                   .ions = ions};
  if (saved.has_orbitals()) state.orbitals = saved.orbitals();
  for (const ScfStep& step : state.history) {
    state.error = std::min(step.accuracy, state.error.value_or(step.accuracy));
  }
  // Between two ionic steps there is no SCF to continue.
  if (ions && !saved.read([](const hdf5::Reader& file) { return file.has("mixer/next"); }))
    state.history.clear();
  print(fmt::format("     Continuing from {}\n\n", defused(saved.path())));
  return state;
}

/// Whether the result is that of a dynamics with fewer steps than the job asks for.
bool can_extend(const Job& job) {
  if (job.kind != "md" || !fs::exists(result_path(job))) return false;
  const std::optional<IonicState> ions = ions_of(SavedRun{result_path(job)}, job);
  return ions && std::ssize(ions->steps) < job.motion->max_steps;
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
    state.orbitals = saved.orbitals();
    print(fmt::format("     The starting orbitals are read from {}\n\n", defused(saved.path())));
  }
  return state;
}

}  // namespace

SavedState find_saved_state(const Job& job) {
  if (job.earlier_run) return {};
  const std::string checkpoint = checkpoint_path(job);
  const bool has_checkpoint = fs::exists(checkpoint);
  if (job.restarts) {
    if (has_checkpoint) return continue_from(SavedRun{checkpoint}, job);
    if (can_extend(job)) return continue_from(SavedRun{result_path(job)}, job);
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
