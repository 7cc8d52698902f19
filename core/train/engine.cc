#include "core/train/engine.h"

#include "core/search/cuda/gpu.h"
#include "core/train/cpu_engine.h"
#include "core/train/cuda_engine.h"

namespace som {

absl::StatusOr<std::unique_ptr<Engine>> MakeEngine(const EngineInput& input, Device device) {
  const MatrixView rows = input.samples.rows;
  SOM_ASSIGN_OR_RETURN(const Device chosen, ChooseDevice(device, {.rows = rows.rows(),
                                                                  .features = rows.cols(),
                                                                  .units = input.units,
                                                                  .passes = input.passes,
                                                                  .metric = input.measure.metric}));
  if constexpr (cuda::kBuiltWithCuda) {
    if (chosen == Device::kCuda) {
      auto engine = MakeCudaEngine(input);
      if (!FallsBackToCpu(device, engine.status())) return engine;
    }
  }
  return MakeCpuEngine(input);
}

}  // namespace som
