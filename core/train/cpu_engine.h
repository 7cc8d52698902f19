#pragma once

#include <memory>

#include "core/train/engine.h"

namespace som {

std::unique_ptr<Engine> MakeCpuEngine(const EngineInput& input);

}  // namespace som
