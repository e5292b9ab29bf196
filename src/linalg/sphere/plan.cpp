#include "linalg/sphere/plan.hpp"

namespace swell::linalg::sphere {

/// Two rows of 128-byte elements stay in the first-level cache through their three passes.
template <class Real>
std::optional<Plan> plan_for(const Executor& /*exec*/, Int3 /*lengths*/) {
  return Plan{.tile_width = 8, .parts = 1, .rows_per_turn = 2};
}

template std::optional<Plan> plan_for<float>(const Executor&, Int3);
template std::optional<Plan> plan_for<double>(const Executor&, Int3);

}  // namespace swell::linalg::sphere
