#include "core/array.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "core/complex.hpp"
#include "support/executors.hpp"

namespace swell {
namespace {

SWELL_ON_BOTH_DEVICES(Arrays);

TEST_P(Arrays, SurviveTheTripToTheDevice) {
  const std::vector<double> values{1, 2, 3, 4, 5, 6};
  const auto matrix = to_device<2>(exec, values, {2, 3});
  EXPECT_EQ(to_host(matrix.copy()), values);
  EXPECT_THAT(to_host(exec, matrix.view()[1]), testing::ElementsAre(3, 4));
  EXPECT_THAT(to_host(Array<int>::zeros(exec, {3})), testing::Each(0));
}

TEST(Views, SlicesKeepTheirParentsStrides) {
  std::vector<double> values(24);
  std::iota(values.begin(), values.end(), 0);
  const auto batch = host_view(values).reshaped(4, 3, 2);
  const auto part = batch.slice(0, 2, 2).slice(1, 1, 2);
  EXPECT_EQ(part(1, 1, 1), 23);
  EXPECT_EQ(part[1].as_rank<3>()(0, 0, 0), 18);
  EXPECT_EQ(batch.as<Complex<double>>()(1, 2, 1), Complex<double>(22, 23));
}

}  // namespace
}  // namespace swell
