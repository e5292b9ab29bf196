#include "io/earlier_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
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
#include "workflow/spectrum.hpp"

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

GroundState read_kpoints(const hdf5::Reader& file, const Calculation& calculation) {
  hdf5::Shape shape{calculation.discretization.n_spins,
                    std::ssize(calculation.discretization.kpoints), calculation.electrons.n_bands};
  GroundState state;
  state.eigenvalues = file.read<double>("bands/eigenvalues", shape);
  state.n_plane_waves = file.read<int>("basis/n_plane_waves", {hdf5::any_length});
  if (std::ssize(state.n_plane_waves) > shape[1]) throw hdf5::Error{"it has too many k-points"};
  shape.push_back(std::ssize(orbital_labels(calculation)));
  if (calculation.wants_projections && shape.back() > 0) {
    state.projections = file.read<double>("projections/weights", shape);
  }
  return state;
}

/// What the job's checkpoint holds, if there is one.
GroundState finished_kpoints(const Job& job) {
  const std::string path = checkpoint_path(job);
  if (!fs::exists(path)) {
    spdlog::warn("{}: there is no checkpoint {} yet. Starting afresh.", job.file, path);
    return {};
  }
  const SavedRun saved{path};
  const Calculation& there = saved.system();
  const Calculation& here = job.calculation;
  return saved.read([&](const hdf5::Reader& file) {
    const bool has_same_density = file.scalar("source/energy") == energy_of_earlier_run(job);
    require_no_differences(path,
                           {has_same_density ? Differences{} : Differences{"the density"},
                            model_differences(there, here),
                            kpoint_differences(there.discretization, here.discretization),
                            filling_differences(there.electrons, here.electrons)},
                           "Start from scratch.");
    print(fmt::format("     Continuing from {}\n\n", defused(path)));
    return read_kpoints(file, here);
  });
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

double energy_of_earlier_run(const Job& job) {
  return job.earlier_run->read(
      [](const hdf5::Reader& file) { return file.scalar("energy/total"); });
}

GroundState continue_earlier_run(const Executor& exec, const Job& job, const MemoryPlan& plan,
                                 const RunHooks& hooks) {
  GroundState state = job.restarts ? finished_kpoints(job) : GroundState{};
  state.density = job.earlier_run->density();
  print(
      fmt::format("     Band Structure Calculation with the density of {}\n\n"
                  "      points done   H/band   seconds\n",
                  defused(job.earlier_run->path())));
  const auto on_group = [&](const BandsProgress& progress, const GroundState& so_far) {
    print(fmt::format("     {:12} {:8.1f} {:9.3f}\n", progress.n_kpoints, progress.applications,
                      progress.seconds));
    hooks.offer_checkpoint([&] { return Snapshot{job.calculation, so_far}; });
  };
  state = solve_fixed_density(exec, job.calculation, plan, std::move(state),
                              {on_group, hooks.should_stop});
  if (job.calculation.task == Task::bands) {
    job.earlier_run->read([&](const hdf5::Reader& file) { copy_levels(file, state); });
  }
  return state;
}

}  // namespace swell
