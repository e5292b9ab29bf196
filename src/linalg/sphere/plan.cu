#include <algorithm>

#include "core/complex.hpp"
#include "core/cuda_device.cuh"
#include "linalg/sphere/plan.hpp"

namespace swell::linalg::sphere {
namespace {

/// The time that a block spends on one plane, in units of one thread's work on one point.
double plane_latency(const Plan& plan, Int3 lengths) {
  constexpr double round_overhead = 4;
  const auto pass = [&](int butterflies, int points) {
    return static_cast<double>(ceil_div(butterflies, plan.plane_threads)) *
           (points + round_overhead);
  };
  const Radices x = *radices_of(lengths.x);
  const Radices y = *radices_of(lengths.y);
  const int columns = lengths.x / 2;
  const int y_segments = 2 * y.outer / plan.parts;
  const int rows = plan.rows_per_turn;
  const double along_y = pass(columns * y.inner, y_segments) + pass(columns * y_segments, y.inner);
  const double along_x = pass(rows * x.inner, 2 * x.outer) + pass(rows * 2 * x.outer, x.inner);
  return plan.parts * along_y + lengths.y / rows * along_x;
}

/// How many blocks of a plane kernel a multiprocessor holds.
template <class Real>
int resident_blocks(const cudaDeviceProp& card, const Plan& plan, Int3 lengths) {
  const std::size_t bytes = sizeof(Complex<Real>) * plane_elements(lengths, plan);
  if (bytes > card.sharedMemPerBlockOptin) return 0;
  const int by_memory = card.sharedMemPerMultiprocessor / (bytes + card.reservedSharedMemPerBlock);
  return std::min(
      {by_memory, most_threads<Real> / plan.plane_threads, card.maxBlocksPerMultiProcessor});
}

}  // namespace

/// Tries every way to cut up a plane and takes the one with the most planes per unit of time.
template <class Real>
std::optional<Plan> plan_for(const Executor& exec, Int3 lengths) {
  const cudaDeviceProp& card = cuda(exec).properties();
  Plan plan{.tile_width = (lengths.z <= 160 ? 256 : 128) / static_cast<int>(sizeof(Complex<Real>)),
            .stick_threads = 128};
  std::optional<Plan> best;
  double best_rate = 0;
  for (plan.parts = 1; plan.parts <= 2; ++plan.parts) {
    const int rows = lengths.y / plan.parts;
    for (plan.rows_per_turn = rows; plan.rows_per_turn >= 4; --plan.rows_per_turn) {
      if (rows % plan.rows_per_turn != 0) continue;
      for (plan.plane_threads = 32; plan.plane_threads <= most_threads<Real>;
           plan.plane_threads += 32) {
        const int blocks = resident_blocks<Real>(card, plan, lengths);
        const double rate = blocks / plane_latency(plan, lengths) / (plan.parts == 2 ? 1.15 : 1);
        if (rate <= best_rate) continue;
        plan.plane_teams = 4 * blocks * card.multiProcessorCount;
        best = plan;
        best_rate = rate;
      }
    }
  }
  return best;
}

template std::optional<Plan> plan_for<float>(const Executor&, Int3);
template std::optional<Plan> plan_for<double>(const Executor&, Int3);

}  // namespace swell::linalg::sphere
