// Fixtures for tests that run on each device.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "core/error.hpp"
#include "core/executor.hpp"

namespace swell::test {

/// Gives `exec` to a test, or skips the test, saying why, if that device is absent.
class OnDevice : public testing::Test {
 protected:
  void open(Memory memory) {
    try {
      static const Executor cpu = Executor::cpu(Allocation::exact);
      exec = memory == Memory::gpu ? gpu() : cpu;
    } catch (const DeviceError& error) {
      GTEST_SKIP() << "no GPU: " << error.what();
    }
  }

  Executor exec;

 private:
  static Executor gpu() {
    // Never destroyed: CUDA may shut down before a static destructor runs.
    static const auto* const shared = new Executor{Executor::gpu(Allocation::exact)};
    return *shared;
  }
};

/// Use with SWELL_ON_BOTH_DEVICES(Suite) and TEST_P(Suite, …).
class OnBothDevices : public OnDevice, public testing::WithParamInterface<Memory> {
 protected:
  void SetUp() override { open(GetParam()); }
};

inline std::string device_name(const testing::TestParamInfo<Memory>& info) {
  return info.param == Memory::gpu ? "gpu" : "cpu";
}

}  // namespace swell::test

#define SWELL_ON_BOTH_DEVICES(Suite)                                                          \
  class Suite : public swell::test::OnBothDevices {};                                         \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(swell::Memory::host, swell::Memory::gpu), \
                           swell::test::device_name)
