#include "io/run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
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
#include "io/run_plan.hpp"
#include "io/shared_writing.hpp"
#include "io/spectrum_output.hpp"
#include "io/stop_signals.hpp"
#include "workflow/ground_state.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>{Clock::now() - start}.count();
}

ExitStatus explain_stop(const Job& job, const Communicator& ranks) {
  const char* const signal = stop_signal(ranks);
  spdlog::error("{}: stopped by {}. {}", job.file, signal != nullptr ? signal : "max_seconds",
                fs::exists(checkpoint_path(job))
                    ? "Continue from " + checkpoint_path(job) + " with --restart."
                    : "Nothing was saved; run it again, with more time.");
  return ExitStatus::stopped;
}

ExitStatus explain_unfinished(const Job& job, const GroundState& state) {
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

/// Launchers give stdin to the root alone.
std::string read_on_root(const std::string& file) {
  const Communicator& ranks = all_ranks();
  std::string text = ranks.is_root() ? read_input_text(file) : "";
  await_other_ranks();
  text.resize(ranks.from_root(text.size()));
  ranks.broadcast(host_view(text));
  return text;
}

/// Enough of what a rank has read for itself to tell one set of files from another.
std::string fingerprint(const Job& job, const SavedState& start) {
  std::string text;
  for (const Species& species : job.calculation.species) text += species.pseudo.checksum;
  if (job.earlier_run) {
    text += fmt::format(" {} {}", energy_of_earlier_run(job),
                        job.restarts && fs::exists(checkpoint_path(job)));
  }
  double density = 0;
  for (const Complex<double> value : start.density.values) density += abs2(value);
  return text + fmt::format(" {} {} {} {}", density, start.history.size(), start.orbitals.n_bands,
                            start.ions ? start.ions->steps.size() : 0);
}

std::optional<int> card_of_this_rank() {
  return all_ranks().is_alone() ? std::nullopt : std::optional{node_ranks().rank()};
}

/// The inputs of one command line, which share a device. Every rank goes through them, but only the
/// root touches the files that they write.
class Inputs {
 public:
  explicit Inputs(const RunOptions& options)
      : options_{options},
        files_{options.files.empty() ? std::vector<std::string>{standard_input} : options.files},
        guard_{files_, options.json},
        device_{start_device(options.device, card_of_this_rank())} {}
  Inputs(const Inputs&) = delete;
  Inputs& operator=(const Inputs&) = delete;
  /// A rank runs the exit handlers, and CUDA's must not find it still starting.
  ~Inputs() {
    if (!all_ranks().is_alone()) device_.wait();
  }

  ExitStatus run() {
    for (const std::string& file : files_) {
      attempt(shown_name(file), [&] { return read(file); });
    }
    if (is_root_) guard_.check_report();
    await_other_ranks();
    if (!options_.check_only && !jobs_.empty()) {
      warming_up_ = warm_up(device_, jobs_[0].calculation.discretization.real_orbitals);
      catch_stop_signals(all_ranks());
    }
    for (Job& job : jobs_) {
      attempt(job.file, [&] { return options_.check_only || job.dry_run ? check(job) : run(job); });
      job_start_ = Clock::now();
      if (&job != &jobs_.back() && stop_signal(all_ranks()) != nullptr) {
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
    const std::string text = read_on_root(file);
    // ASE asks pw.x for its version by giving it nothing to read.
    if (file == standard_input && text.empty()) print(report_banner());
    Job found = read_job(text, shown_name(file), overrides);
    await_other_ranks();
    Job& job = jobs_.emplace_back(std::move(found));
    job.restarts |= options_.restart;
    for (const std::string& warning : job.warnings) spdlog::warn("{}", warning);
    guard_.add(job);
    return ExitStatus::done;
  }

  /// A check takes --max-memory at its word, so that it can speak for another machine.
  Resources resources(const Executor& exec, double free) const {
    const auto& max_memory = options_.max_memory;
    const bool is_capped = max_memory && (options_.check_only || *max_memory < free);
    return {.memory = exec.memory(),
            .bytes = is_capped ? *max_memory : free,
            .limit = is_capped ? "--max-memory allows " + format_bytes(*max_memory)
                               : fmt::format("the {} has {} free{}", exec.is_gpu() ? "GPU" : "host",
                                             format_bytes(free),
                                             all_ranks().is_alone() ? "" : " for each"),
            .n_ranks = options_.n_ranks.value_or(all_ranks().size()),
            .n_pools = options_.n_pools};
  }

  /// The plan, and how the ranks' devices exchange their data.
  std::pair<MemoryPlan, DeviceRoute> plan_and_announce(const Job& job) const {
    const OpenDevice& device = device_.get();
    await_other_ranks();
    const DeviceSharing sharing = share_devices(device.exec);
    if (device.exec.is_gpu()) leave_cores_to_cuda();
    const MemoryPlan plan = plan_job(job, resources(device.exec, sharing.free_bytes));
    const bool has_route = device.exec.is_gpu() && !all_ranks().is_alone();
    const char* const route =
        sharing.route == DeviceRoute::nccl ? ", linked by NCCL" : ", linked through the host";
    print(report_header(job, device.description + (has_route ? route : ""), plan));
    return {plan, sharing.route};
  }

  ExitStatus check(const Job& job) const {
    if (is_root_) guard_.check(job);
    plan_and_announce(job);
    print("     The input is valid. Nothing was computed.\n");
    return ExitStatus::done;
  }

  RunHooks make_hooks(const Job& job, SavedState start, const Communicator& ranks,
                      CheckpointWriter& checkpoints) const {
    const int n_fields = job.calculation.discretization.n_fields();
    RunHooks hooks{.start = std::move(start)};
    for (std::size_t count = 1; count <= hooks.start.history.size(); ++count) {
      print(report_step({hooks.start.history.data(), count}, n_fields));
    }
    hooks.on_step = [=](const std::vector<ScfStep>& steps) { print(report_step(steps, n_fields)); };
    hooks.offer_checkpoint = [&](const auto& fetch) { checkpoints.offer(fetch); };
    // Like a batch system's limit, max_seconds counts from the start of the process.
    hooks.should_stop = [this, ranks, limit = job.max_seconds] {
      return stop_signal(ranks) != nullptr || ranks.any(limit && seconds_since(start_) > *limit);
    };
    return hooks;
  }

  ExitStatus run(Job& job) const {
    if (is_root_) guard_.check(job);
    if (job.calculation.task != Task::scf) adopt_earlier_run(job, options_.overrides);
    std::optional<OutputLock> lock;
    if (is_root_) {
      guard_.prepare(job);
      lock.emplace(std::vector{result_path(job), checkpoint_path(job)});
    }
    auto [plan, route] = plan_and_announce(job);
    if (is_root_) require_space(job.outdir, result_bytes(job, plan));
    SavedState start = find_saved_state(job);
    const std::string inputs = fingerprint(job, start);
    await_other_ranks();
    require_agreement(inputs,
                      "the ranks do not see the same pseudopotentials or earlier results. Keep "
                      "pseudo_dir and outdir on a disk that all nodes share.");

    const Executor& exec = device_.get().exec;
    begin_lockstep();
    // A group of its own, as a failed job may leave messages behind.
    const Communicator ranks = all_ranks().on(exec, route);
    plan.batching.ranks = {ranks, plan.layout.n_pools};
    CheckpointWriter checkpoints{exec, job, plan, options_.checkpoint_interval};
    const RunHooks hooks = make_hooks(job, std::move(start), ranks, checkpoints);
    const Timing start_up = start_counting();

    GroundState state = compute(exec, job, plan, hooks);
    if (!job.motion) print(report_results(job, state));
    if (state.converged) warn_of_too_few_bands(job, state);
    if (!state.eigenvalues.empty() || !job.earlier_run) {
      write_on_root(ranks, state, [&] { save(exec, job, state); });
    }
    if (is_root_ && state.converged) finish_files(job, state);
    await_other_ranks();
    report_costs(exec, start_up);
    if (state.stopped) return explain_stop(job, ranks);
    if (!state.converged) return explain_unfinished(job, state);
    print("   JOB DONE.\n");
    return ExitStatus::done;
  }

  /// Drops what an earlier job has left in the counters.
  Timing start_counting() const {
    take_timings();
    take_traffic();
    linalg::take_gemm_work();
    return {.name = "start-up", .seconds = seconds_since(job_start_), .calls = 1};
  }

  void report_costs(const Executor& exec, const Timing& start_up) const {
    std::vector<Timing> timings = take_timings();
    timings.insert(timings.begin(), start_up);
    print(
        report_timings(timings, seconds_since(job_start_), static_cast<double>(exec.peak_bytes())));
    if (!all_ranks().is_alone()) print(report_rank_work(linalg::take_gemm_work(), take_traffic()));
  }

  void save(const Executor& exec, const Job& job, const GroundState& state) const {
    const Timer timer{exec, "output"};
    const std::string path = state.converged ? result_path(job) : checkpoint_path(job);
    write_result_file(path, job, state);
    print(fmt::format("     Saved in {}\n\n", defused(path)));
  }

  /// Once the result is safe.
  void finish_files(const Job& job, const GroundState& state) const {
    fs::remove(checkpoint_path(job));
    if (options_.json) write_text_file(*options_.json, results_as_json(job, state));
  }

  const RunOptions& options_;
  bool is_root_ = all_ranks().is_root();
  Clock::time_point start_ = Clock::now();
  Clock::time_point job_start_ = start_;
  std::vector<std::string> files_;
  OutputGuard guard_;
  std::shared_future<OpenDevice> device_;
  std::future<void> warming_up_;
  std::vector<Job> jobs_;
  ExitStatus status_ = ExitStatus::done;
};

}  // namespace

ExitStatus run_inputs(const RunOptions& options) {
  join_ranks();
  std::error_code ignored;
  require_agreement(
      fmt::format("{}\n{}", fs::current_path(ignored).string(), fmt::join(options.files, "\n")),
      "the ranks were started in different folders or on different files, but they share one "
      "calculation. If each is meant to run an input of its own, set SWELL_MPI=0.");
  require_agreement(
      fmt::format("{} {} {} {}", options.n_pools, options.max_memory.value_or(0),
                  options.overrides.precision == Precision::mixed, options.check_only),
      "the ranks differ in -nk, --max-memory, --precision or their command, but they share one "
      "calculation. Start them all with the same options.");
  if (options.max_memory && !(*options.max_memory > 0)) {
    throw InputError{"--max-memory must be a positive size, such as 20G."};
  }
  if (options.json && options.files.size() > 1) {
    throw InputError{
        "--json takes the results of one input, but there are several. Run them one "
        "by one, or read their HDF5 files."};
  }
  if (options.files.empty() && all_ranks().from_root(isatty(STDIN_FILENO)) != 0) {
    throw InputError{"no input file. Try 'swell input/si.in' or 'swell --help'."};
  }
  return Inputs{options}.run();
}

}  // namespace swell
