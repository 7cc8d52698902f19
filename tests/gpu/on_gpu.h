#pragma once

#include <cstdlib>
#include <string>

#include "core/search/device.h"
#include "gtest/gtest.h"

namespace som::testing {

// Skips its tests where there is no GPU.
class OnGpu : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const auto gpu = FindGpu(); !gpu.ok()) GTEST_SKIP() << "no GPU: " << gpu.status().message();
  }
  void TearDown() override { unsetenv(kCap); }

  static void CapMemory(const std::string& mebibytes) { setenv(kCap, mebibytes.c_str(), 1); }

 private:
  static constexpr const char* kCap = "SOM_GPU_MEMORY_MIB";
};

}  // namespace som::testing
