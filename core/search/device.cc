#include "core/search/device.h"

namespace som {

absl::Status CheckDevice(Device device) {
  if (device != Device::kCuda) return absl::OkStatus();
  return absl::FailedPreconditionError("this build has no CUDA support; use --device cpu");
}

}  // namespace som
