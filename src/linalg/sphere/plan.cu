// The GPU's plan. Its constants are fitted to sweeps over grids from 24³ to 200³ on an H100.
#include <algorithm>
#include <numeric>

#include "core/complex.hpp"
#include "core/cuda_device.cuh"
#include "linalg/sphere/plan.hpp"

namespace swell::linalg::sphere {
namespace {

/// One warp per tile needs no barriers, as long as enough tiles fit into shared memory.
template <class Real>
Plan plan_sticks(int length) {
  constexpr bool is_double = sizeof(Real) == 8;
  if (length > ShortLines::longest)
    return {.tile_width = 8, .stick_threads = most_long_stick_threads};
  if (length > (is_double ? 128 : 96)) return {.tile_width = 16, .stick_threads = 128};
  return {.tile_width = is_double && length > 60 ? 8 : 16, .stick_threads = 32};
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

/// The part of the time per grid point that depends on the plan, in arbitrary units.
template <class Real>
double plane_cost(const Plan& plan, Int3 lengths, Radices x, Radices y, int blocks) {
  const auto pass = [&](int lines, int per_line, int radix) {
    // A block takes as long as its busiest thread.
    const double latency =
        static_cast<double>(ceil_div(lines * per_line, plan.plane_threads)) * (radix + 4);
    // Threads that run off the end of the lines collide with their neighbours in shared memory.
    constexpr int banks = 128 / sizeof(Complex<Real>);
    const double conflicts = per_line * radix * (banks - std::gcd(lines, banks));
    return 0.18 * latency * most_threads<Real> / blocks + 0.29 * conflicts +
           0.74 * plan.plane_threads;
  };
  const int columns = lengths.x / 2;
  const int y_segments = 2 * y.outer / plan.parts;
  const double along_y = pass(columns, y.inner, y_segments) + pass(columns, y_segments, y.inner);
  const auto along_x = [&](int rows) {
    return pass(rows, x.inner, 2 * x.outer) + pass(rows, 2 * x.outer, x.inner);
  };
  const int full_turns = (lengths.y / plan.parts - 1) / plan.rows_per_turn;
  const double passes = plan.parts * (along_y + full_turns * along_x(plan.rows_per_turn) +
                                      along_x(rows_of_last_turn(lengths, plan)));
  // One block's loads overlap with another's arithmetic; a second part reads the sticks again.
  return passes / (lengths.x * lengths.y) + 0.9 / blocks + 0.49 * plan.parts;
}

}  // namespace

/// Tries every way to cut up a plane.
template <class Real>
std::optional<Plan> plan_for(const Executor& exec, Int3 lengths) {
  const cudaDeviceProp& card = cuda(exec).properties();
  const Radices x = *radices_of(lengths.x);
  const Radices y = *radices_of(lengths.y);
  Plan plan = plan_sticks<Real>(lengths.z);
  std::optional<Plan> best;
  double best_cost = 0;
  for (plan.parts = 1; plan.parts <= 2; ++plan.parts) {
    const int rows = lengths.y / plan.parts;
    for (plan.rows_per_turn = rows; plan.rows_per_turn >= 8; --plan.rows_per_turn) {
      if (rows_of_last_turn(lengths, plan) < 2) continue;
      for (plan.plane_threads = 32;; plan.plane_threads += 32) {
        const int blocks = resident_blocks<Real>(card, plan, lengths);
        if (blocks == 0) break;
        const double cost = plane_cost<Real>(plan, lengths, x, y, blocks);
        if (best && cost >= best_cost) continue;
        plan.resident_planes = blocks * card.multiProcessorCount;
        best = plan;
        best_cost = cost;
      }
    }
  }
  return best;
}

template std::optional<Plan> plan_for<float>(const Executor&, Int3);
template std::optional<Plan> plan_for<double>(const Executor&, Int3);

}  // namespace swell::linalg::sphere
