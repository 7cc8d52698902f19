#pragma once

#include <cstdint>
#include <string>

#include "core/base/enum_names.h"
#include "core/base/status.h"
#include "core/search/measure.h"

namespace som {

// Where a search runs. The choice never changes a result.
enum class Device { kAuto, kCpu, kCuda };
constexpr EnumNames<3> NamesOf(Device) { return {"auto", "cpu", "cuda"}; }

struct Gpu {
  std::string name;
  int64_t memory_bytes = 0;
};

// The GPU that kCuda means, or why there is none. The first call starts its driver.
absl::StatusOr<Gpu> FindGpu();

// Fails if the device is not to be had here.
absl::Status CheckDevice(Device device);

struct Workload {
  int64_t rows = 0;
  int64_t features = 0;
  int64_t units = 0;
  int64_t passes = 1;
  int k = 1;
  Metric metric = Metric::kEuclidean;
};

// kCpu or kCuda. kAuto gives the GPU only for work that it does, and that is large enough to gain.
absl::StatusOr<Device> ChooseDevice(Device asked, const Workload& workload);

// Whether work that ended so on the GPU is to be done on the CPU instead.
bool FallsBackToCpu(Device asked, const absl::Status& on_gpu);

}  // namespace som
