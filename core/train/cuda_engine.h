#pragma once

#include "core/train/engine.h"

namespace som {

// Defined only in a build with CUDA.
absl::StatusOr<std::unique_ptr<Engine>> MakeCudaEngine(const EngineInput& input);

}  // namespace som
