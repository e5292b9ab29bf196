#include "io/run.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "core/units.hpp"
#include "io/checkpoints.hpp"
#include "io/earlier_run.hpp"
#include "io/job_files.hpp"
#include "io/json.hpp"
#include "io/motion_report.hpp"
#include "io/output_files.hpp"
#include "io/report.hpp"
#include "io/restart.hpp"
#include "io/result_file.hpp"
#include "io/spectrum_output.hpp"
#include "io/stop_signals.hpp"
#include "workflow/fixed_density.hpp"
#include "workflow/ground_state.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>{Clock::now() - start}.count();
}

void refuse_many_ranks() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    const char* const ranks = std::getenv(variable);
    if (ranks == nullptr || std::strtol(ranks, nullptr, 10) <= 1) continue;
    throw InputError{fmt::format(
        "started as one of {} MPI ranks, but this build has no MPI, and each would do the whole "
        "calculation. Run swell without mpirun: one process uses the GPU or all the cores.",
        ranks)};
  }
}

InputError does_not_fit(const Job& job, const MemoryPlan& plan, const std::string& limit) {
  std::string uses;
  for (const MemoryUse& use : plan.uses) {
    uses += fmt::format("{}{} {}", uses.empty() ? "" : ", ", use.purpose, format_bytes(use.bytes));
  }
  const Discretization& discretization = job.calculation.discretization;
  return {job.cutoff_location,
          fmt::format("the run needs {} of memory ({}), but {}. It has {} k-points and {} bands of "
                      "about {:.0f} plane waves at ecutwfc = {:g} Ry. Lower the cutoffs, nbnd or "
                      "the number of k-points, or give it more memory.",
                      format_bytes(plan.total_bytes()), uses, limit, discretization.kpoints.size(),
                      job.calculation.electrons.n_bands, plan.n_plane_waves,
                      discretization.wave_cutoff / units::rydberg)};
}

ExitStatus explain_stop(const Job& job) {
  spdlog::error("{}: stopped by {}. {}", job.file,
                stop_signal() != nullptr ? stop_signal() : "max_seconds",
                fs::exists(checkpoint_path(job))
                    ? "Continue from " + checkpoint_path(job) + " with --restart."
                    : "Nothing was saved; run it again, with more time.");
  return ExitStatus::stopped;
}

ExitStatus explain_unfinished(const Job& job, const GroundState& state) {
  if (state.stopped) return explain_stop(job);
  if (!state.forces.empty()) {
    spdlog::error("{}: {} --restart continues from {}.", job.file, describe_unrelaxed(job),
                  checkpoint_path(job));
    return ExitStatus::not_converged;
  }
  spdlog::error(
      "{}: not converged after {} steps: the accuracy is {:.1e} Ry and conv_thr {:.1e}. Raise "
      "electron_maxstep, and check the structure; a metal needs smearing. --restart continues "
      "from {}.",
      job.file, state.history.size(), state.history.back().accuracy / units::rydberg,
      job.calculation.scf.tolerance / units::rydberg, checkpoint_path(job));
  if (!job.scf_must_converge) {
    spdlog::warn("{}: scf_must_converge = .false. does not make that state a result.", job.file);
  }
  return ExitStatus::not_converged;
}

/// Runs the workflow that the job names.
GroundState compute(const Executor& exec, Job& job, const MemoryPlan& plan, const RunHooks& hooks) {
  if (job.earlier_run) return continue_earlier_run(exec, job, plan, hooks);
  if (job.motion) return run_motion(exec, job, plan, hooks);
  return find_ground_state(exec, job.calculation, plan, hooks);
}

/// The inputs of one command line, which share a device.
class Batch {
 public:
  explicit Batch(const RunOptions& options)
      : options_{options},
        device_{start_device(options.device)},
        files_{options.files.empty() ? std::vector<std::string>{standard_input} : options.files},
        guard_{files_, options.json} {}

  ExitStatus run() {
    for (const std::string& file : files_) {
      attempt(shown_name(file), [&] { return read(file); });
    }
    guard_.check_report();
    if (!options_.check_only && !jobs_.empty()) {
      warm_up(device_, jobs_[0].calculation.discretization.real_orbitals);
      catch_stop_signals();
    }
    for (Job& job : jobs_) {
      attempt(job.file, [&] { return options_.check_only || job.dry_run ? check(job) : run(job); });
      job_start_ = Clock::now();
      if (stop_signal() != nullptr && &job != &jobs_.back()) {
        spdlog::error("{}: the inputs after this one were not started.", job.file);
        return std::max(status_, ExitStatus::stopped);
      }
    }
    return status_;
  }

 private:
  static std::string shown_name(const std::string& file) {
    return file == standard_input ? "stdin" : file;
  }

  void attempt(const std::string& file, const std::function<ExitStatus()>& action) {
    status_ = std::max(status_, logging_errors(file, action));
  }

  ExitStatus read(const std::string& file) {
    InputOverrides overrides = options_.overrides;
    if (options_.files.size() > 1) overrides.default_prefix = fs::path{file}.stem();
    const std::string text = read_input_text(file);
    // ASE asks pw.x for its version by giving it nothing to read.
    if (file == standard_input && text.empty()) print(report_banner());
    Job& job = jobs_.emplace_back(read_job(text, shown_name(file), overrides));
    job.restarts |= options_.restart;
    for (const std::string& warning : job.warnings) spdlog::warn("{}", warning);
    guard_.add(job);
    return ExitStatus::done;
  }

  /// A check takes --max-memory at its word, so that it can speak for another machine.
  MemoryPlan plan_and_announce(const Job& job) const {
    const OpenDevice& device = device_.get();
    const auto free = static_cast<double>(device.exec.available_bytes());
    const auto& max_memory = options_.max_memory;
    const bool is_capped = max_memory && (options_.check_only || *max_memory < free);
    const double limit = is_capped ? *max_memory : free;
    const auto make_plan = job.calculation.task == Task::scf ? plan_memory : plan_fixed_density;
    MemoryPlan plan = make_plan(job.calculation, device.exec.memory(), limit);
    if (plan.total_bytes() > limit) {
      throw does_not_fit(
          job, plan,
          is_capped ? "--max-memory allows " + format_bytes(limit)
                    : fmt::format("the {} has {} free", device.exec.is_gpu() ? "GPU" : "host",
                                  format_bytes(limit)));
    }
    if (job.motion) plan_extrapolation(plan, limit);
    print(report_header(job, device.description, plan));
    return plan;
  }

  ExitStatus check(const Job& job) const {
    guard_.check(job);
    plan_and_announce(job);
    print("     The input is valid. Nothing was computed.\n");
    return ExitStatus::done;
  }

  RunHooks make_hooks(const Job& job, CheckpointWriter& checkpoints) const {
    const int n_fields = job.calculation.discretization.n_fields();
    RunHooks hooks{.start = find_saved_state(job)};
    for (std::size_t count = 1; count <= hooks.start.history.size(); ++count) {
      print(report_step({hooks.start.history.data(), count}, n_fields));
    }
    hooks.on_step = [=](const std::vector<ScfStep>& steps) { print(report_step(steps, n_fields)); };
    hooks.offer_checkpoint = [&](const auto& fetch) { checkpoints.offer(fetch); };
    // Like a batch system's limit, max_seconds counts from the start of the process.
    hooks.should_stop = [this, limit = job.max_seconds] {
      return stop_signal() != nullptr || (limit && seconds_since(start_) > *limit);
    };
    return hooks;
  }

  ExitStatus run(Job& job) const {
    guard_.check(job);
    if (job.calculation.task != Task::scf) adopt_earlier_run(job, options_.overrides);
    guard_.prepare(job);
    const OutputLock lock{{result_path(job), checkpoint_path(job)}};
    const MemoryPlan plan = plan_and_announce(job);
    require_space(job.outdir, result_bytes(job, plan));
    const Executor& exec = device_.get().exec;
    if (exec.is_gpu()) leave_cores_to_cuda();
    CheckpointWriter checkpoints{exec, job, plan, options_.checkpoint_interval};
    const RunHooks hooks = make_hooks(job, checkpoints);
    take_timings();  // Drops what a failed job left.
    const Timing start_up{.name = "start-up", .seconds = seconds_since(job_start_), .calls = 1};

    const GroundState state = compute(exec, job, plan, hooks);
    if (!job.motion) print(report_results(job, state));
    if (state.converged) warn_of_too_few_bands(job, state);
    if (!state.eigenvalues.empty() || !job.earlier_run) save(exec, job, state);

    std::vector<Timing> timings = take_timings();
    timings.insert(timings.begin(), start_up);
    print(
        report_timings(timings, seconds_since(job_start_), static_cast<double>(exec.peak_bytes())));
    if (!state.converged) return explain_unfinished(job, state);
    print("   JOB DONE.\n");
    return ExitStatus::done;
  }

  void save(const Executor& exec, const Job& job, const GroundState& state) const {
    const Timer timer{exec, "output"};
    const std::string path = state.converged ? result_path(job) : checkpoint_path(job);
    write_result_file(path, job, state);
    print(fmt::format("     Saved in {}\n\n", defused(path)));
    if (!state.converged) return;
    fs::remove(checkpoint_path(job));
    if (options_.json) write_text_file(*options_.json, results_as_json(job, state));
  }

  const RunOptions& options_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point job_start_ = start_;
  std::shared_future<OpenDevice> device_;
  std::vector<std::string> files_;
  OutputGuard guard_;
  std::vector<Job> jobs_;
  ExitStatus status_ = ExitStatus::done;
};

}  // namespace

ExitStatus run_inputs(const RunOptions& options) {
  refuse_many_ranks();
  if (options.json && options.files.size() > 1) {
    throw InputError{
        "--json takes the results of one input, but there are several. Run them one "
        "by one, or read their HDF5 files."};
  }
  if (options.files.empty() && isatty(STDIN_FILENO) != 0) {
    throw InputError{"no input file. Try 'swell input/si.in' or 'swell --help'."};
  }
  return Batch{options}.run();
}

ExitStatus logging_errors(const std::string& file, const std::function<ExitStatus()>& action) {
  const auto log = [&](std::string_view message) {
    const bool is_placed = file.empty() || message.starts_with(file + ":");
    spdlog::error("{}{}", is_placed ? "" : file + ": ", message);
  };
  try {
    return action();
  } catch (const InputError& error) {
    log(error.what());
    return ExitStatus::refused;
  } catch (const std::bad_alloc&) {
    log("the host ran out of memory.");
  } catch (const std::exception& error) {
    log(error.what());
  }
  return ExitStatus::failed;
}

}  // namespace swell
