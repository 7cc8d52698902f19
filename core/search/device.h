#pragma once

#include "core/base/enum_names.h"
#include "core/base/status.h"

namespace som {

// Where a search runs. The choice never changes a result.
enum class Device { kAuto, kCpu, kCuda };
constexpr EnumNames<3> NamesOf(Device) { return {"auto", "cpu", "cuda"}; }

// Fails if the device is not to be had here.
absl::Status CheckDevice(Device device);

}  // namespace som
