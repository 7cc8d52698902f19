#include "core/train/engine.h"

#include "core/train/cpu_engine.h"

namespace som {

absl::StatusOr<std::unique_ptr<Engine>> MakeEngine(const EngineInput& input, Device device) {
  SOM_RETURN_IF_ERROR(CheckDevice(device));
  return MakeCpuEngine(input);
}

}  // namespace som
