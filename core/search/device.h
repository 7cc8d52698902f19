#pragma once

#include "core/base/enum_names.h"

namespace som {

// Where a search runs. The choice never changes a result.
enum class Device { kAuto, kCpu, kCuda };
constexpr EnumNames<3> NamesOf(Device) { return {"auto", "cpu", "cuda"}; }

}  // namespace som
