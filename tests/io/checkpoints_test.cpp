#include "io/checkpoints.hpp"

#include <gtest/gtest.h>

#include "io/output_files.hpp"

namespace swell {
namespace {

/// The share of a run that goes to checkpoints, at its worst moment, and their number.
std::pair<double, int> simulate(double bytes, double cost, double step, int n_steps) {
  CheckpointPace pace{bytes, {}};
  double now = 0;
  double worst_share = 0;
  int written = 0;
  for (int i = 0; i < n_steps; ++i) {
    now += step;
    if (!pace.is_due(now)) continue;
    pace.record(now, now + cost);
    now += cost;
    worst_share = std::max(worst_share, ++written * cost / now);
  }
  return {worst_share, written};
}

TEST(CheckpointPace, CostsUnderThreePerCentWheneverTheRunEnds) {
  for (const double bytes : {1e4, 1e7, 1e10}) {
    for (const double bytes_per_second : {1e8, 3e9}) {
      const double cost = 0.01 + bytes / bytes_per_second;
      const auto [share, written] = simulate(bytes, cost, 0.3, 100'000);
      EXPECT_LT(share, 0.03);
      EXPECT_GT(written, 5);
    }
  }
}

TEST(CheckpointPace, AOneSecondRunWritesNone) { EXPECT_EQ(simulate(1e4, 1e-3, 0.1, 10).second, 0); }

TEST(CheckpointPace, BacksOffFromASlowDisk) {
  CheckpointPace pace{1e6, {}};
  pace.record(3, 13);
  EXPECT_FALSE(pace.is_due(300));
  EXPECT_TRUE(pace.is_due(500));
}

TEST(OutputFiles, AResultLargerThanTheDiskIsRefused) {
  EXPECT_THROW(require_space(testing::TempDir(), 1e20), InputError);
  EXPECT_NO_THROW(require_space(testing::TempDir(), 1));
}

}  // namespace
}  // namespace swell
