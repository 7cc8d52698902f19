#include "core/search/device.h"

#include "gmock/gmock.h"

namespace som {
namespace {

using ::testing::HasSubstr;

constexpr Workload kLarge{.rows = 1'000'000'000, .features = 50, .units = 10'000, .passes = 20};

TEST(Device, AutoTakesAGpuOnlyForLargeJobs) {
  EXPECT_EQ(ChooseDevice(Device::kAuto, {.rows = 150, .features = 4, .units = 66}).value(),
            Device::kCpu);
  EXPECT_EQ(ChooseDevice(Device::kAuto, kLarge).value(),
            FindGpu().ok() ? Device::kCuda : Device::kCpu);
  EXPECT_EQ(ChooseDevice(Device::kCpu, kLarge).value(), Device::kCpu);
}

TEST(Device, WhatTheGpuDoesNotDoIsRefusedByNameOrRunsOnTheCpu) {
  Workload manhattan = kLarge;
  manhattan.metric = Metric::kManhattan;
  Workload many = kLarge;
  many.k = 33;
  for (const auto& [workload, words] : {std::pair(manhattan, "manhattan"), {many, "not 33"}}) {
    EXPECT_THAT(ChooseDevice(Device::kCuda, workload).status().ToString(), HasSubstr(words));
    EXPECT_EQ(ChooseDevice(Device::kAuto, workload).value(), Device::kCpu);
  }
}

TEST(Device, OnlyAutoFallsBackAndNotWhenCancelled) {
  EXPECT_TRUE(FallsBackToCpu(Device::kAuto, absl::ResourceExhaustedError("")));
  EXPECT_FALSE(FallsBackToCpu(Device::kCuda, absl::ResourceExhaustedError("")));
  EXPECT_FALSE(FallsBackToCpu(Device::kAuto, absl::CancelledError()));
}

}  // namespace
}  // namespace som
