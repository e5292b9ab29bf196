#include "io/earlier_run.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <filesystem>
#include <memory>

#include "basis/grid_size.hpp"
#include "io/job_files.hpp"
#include "io/output_files.hpp"
#include "io/pw/limits.hpp"
#include "io/report.hpp"
#include "io/saved_run.hpp"
#include "io/system_differences.hpp"
#include "workflow/fixed_density.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;

std::shared_ptr<const SavedRun> open_earlier_run(const Job& job) {
  const Job scf{.prefix = job.prefix, .outdir = job.outdir};
  const std::string path = result_path(scf);
  std::error_code ignored;
  const bool is_unfinished = fs::exists(checkpoint_path(scf), ignored);
  if (!fs::exists(path, ignored) && !ignored) {
    throw InputError{fmt::format(
        "calculation = '{}' needs the density of an earlier run, but there is no {}. {}", job.kind,
        path,
        is_unfinished ? "That run has not finished; continue it with --restart."
                      : "Run calculation = 'scf' first, with the same outdir and prefix.")};
  }
  auto saved = std::make_shared<const SavedRun>(path);
  if (saved->status() != "done") {
    throw InputError{{path}, "it holds no converged density. Finish that run first."};
  }
  if (is_unfinished) {
    spdlog::warn("{}: the density is that of {}, not of the unfinished run in {}.", job.file, path,
                 checkpoint_path(scf));
  }
  return saved;
}

/// Other atoms or another functional are taken for a mistake. With other cutoffs or another charge
/// the density is still a fair approximation.
void compare_models(const SavedRun& saved, const Job& job) {
  Calculation other_functional = saved.system();
  other_functional.functional = job.calculation.functional;
  require_no_differences(saved.path(),
                         {composition_differences(saved.system(), job.calculation),
                          model_differences(saved.system(), other_functional)},
                         "Make the two inputs agree, or check outdir and prefix.");
  const Differences others = model_differences(saved.system(), job.calculation);
  if (others.empty()) return;
  spdlog::warn("{}: the density in {} is not self-consistent for this input. What differs: {}.",
               job.file, saved.path(), fmt::join(others, "; "));
}

/// The saved grid, which must hold the density's sphere like any other.
Int3 saved_grid(const SavedRun& saved, const Calculation& calculation) {
  const Int3 grid = saved.system().discretization.grid;
  const Int3 reach = largest_miller_indices(calculation.crystal.lattice,
                                            calculation.discretization.density_cutoff);
  for (int axis = 0; axis < 3; ++axis) {
    if (grid[axis] > 2 * reach[axis] && grid[axis] <= pw::limits::grid_side) continue;
    throw InputError{{saved.path()}, "its FFT grid does not suit its cutoff. Repeat that run."};
  }
  return grid;
}

/// A path cannot tell where the electrons end, so it takes that from the earlier run.
void copy_levels(const hdf5::Reader& file, GroundState& state) {
  if (file.has("bands/fermi_levels")) {
    state.fermi_levels = file.read<double>("bands/fermi_levels", {hdf5::any_length});
  }
  if (state.fermi_levels.empty()) state.highest_occupied = file.scalar("bands/highest_occupied");
}

}  // namespace

void adopt_earlier_run(Job& job, InputOverrides overrides) {
  const auto saved = open_earlier_run(job);
  compare_models(*saved, job);
  const Calculation& earlier = saved->system();
  // As in pw.x, so that the input of a relaxation also serves for its bands.
  const Differences moved = geometry_differences(earlier.crystal, job.calculation.crystal);
  if (!moved.empty()) {
    spdlog::warn("{}: the structure is taken from {}, which differs in {}.", job.file,
                 saved->path(), moved[0]);
    overrides.crystal = earlier.crystal;
    job.calculation = read_job(job.text, job.file, overrides).calculation;
  }
  // The grid is part of the potential, and would otherwise depend on keywords such as nosym.
  Discretization& basis = job.calculation.discretization;
  if (basis.density_cutoff == earlier.discretization.density_cutoff) {
    const Int3 grid = saved_grid(*saved, job.calculation);
    if (basis.smooth_grid == basis.grid) basis.smooth_grid = grid;
    basis.grid = grid;
  }
  job.earlier_run = saved;
}

GroundState continue_earlier_run(const Executor& exec, const Job& job, const MemoryPlan& plan,
                                 const std::function<bool()>& should_stop) {
  const DensityCoefficients density = job.earlier_run->density();
  print(
      fmt::format("     Band Structure Calculation with the density of {}\n\n"
                  "      points done   H/band   seconds\n",
                  defused(job.earlier_run->path())));
  const auto on_group = [](const BandsProgress& progress) {
    print(fmt::format("     {:12} {:8.1f} {:9.3f}\n", progress.n_kpoints, progress.applications,
                      progress.seconds));
  };
  GroundState state =
      solve_fixed_density(exec, job.calculation, plan, density, {on_group, should_stop});
  if (job.calculation.task == Task::bands) {
    job.earlier_run->read([&](const hdf5::Reader& file) { copy_levels(file, state); });
  }
  return state;
}

}  // namespace swell
