#include "io/checkpoints.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "core/timer.hpp"
#include "io/job_files.hpp"
#include "io/output_files.hpp"
#include "io/result_file.hpp"
#include "io/shared_writing.hpp"

namespace swell {
namespace {

/// Of the run's time. It leaves a margin to 3% for a mixer's history that is still growing.
constexpr double share_of_time = 0.025;
/// Also spares a shared file system a stream of small files.
constexpr double least_cost = 0.05;
constexpr double slow_bytes_per_second = 100e6;

double density_bytes(const Discretization& discretization, const MemoryPlan& plan) {
  return sizeof(Complex<double>) * plan.n_g_vectors / 2 * discretization.n_fields();
}

/// With ten steps in the mixer.
double checkpoint_bytes(const Job& job, const MemoryPlan& plan) {
  return result_bytes(job, plan) + 21 * density_bytes(job.calculation.discretization, plan);
}

}  // namespace

double result_bytes(const Job& job, const MemoryPlan& plan) {
  const Discretization& discretization = job.calculation.discretization;
  const double n_orbitals = static_cast<double>(discretization.kpoints.size()) *
                            discretization.n_spins * job.calculation.electrons.n_bands;
  const bool has_orbitals = job.saves_orbitals && job.calculation.task == Task::scf;
  const double orbital_bytes =
      has_orbitals ? sizeof(Complex<double>) * plan.n_plane_waves * discretization.n_components()
                   : 0;
  const double n_fields = job.calculation.wants_potentials ? 3 : 1;
  return n_fields * density_bytes(discretization, plan) + n_orbitals * orbital_bytes;
}

CheckpointPace::CheckpointPace(double bytes, std::optional<double> interval)
    : interval_{interval}, cost_{least_cost + bytes / slow_bytes_per_second} {}

bool CheckpointPace::is_due(double now) const {
  return now - last_ >= interval_.value_or(cost_ / share_of_time);
}

void CheckpointPace::record(double began, double ended) {
  cost_ = std::max(ended - began, least_cost);
  last_ = ended;
}

CheckpointWriter::CheckpointWriter(Executor exec, const Job& job, const MemoryPlan& plan,
                                   std::optional<double> interval)
    : exec_{std::move(exec)},
      job_{job},
      ranks_{plan.batching.ranks.all()},
      pace_{checkpoint_bytes(job, plan), interval} {}

double CheckpointWriter::now() const {
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start_}.count();
}

void CheckpointWriter::offer(const std::function<Snapshot()>& fetch) {
  if (!job_.saves_orbitals || !ranks_.from_root(pace_.is_due(now()))) return;
  const Timer timer{exec_, "checkpoints"};
  const double began = now();
  try {
    Snapshot snapshot = fetch();
    write_on_root(ranks_, snapshot.state,
                  [&] { write_checkpoint_file(checkpoint_path(job_), job_, snapshot); });
  } catch (const WriteError& error) {
    spdlog::warn("{}: {} The run goes on.", job_.file, error.what());
  }
  pace_.record(began, now());
}

}  // namespace swell
