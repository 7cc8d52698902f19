#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/base/status.h"
#include "core/map/grid.h"
#include "core/train/options.h"

namespace som {

// The SOM Toolbox's rough and fine phases at normal length, without their rates. A codebook that is
// not yet `ordered` starts with twice the radius.
std::array<Phase, 2> ToolboxPhases(const Grid& grid, int64_t rows, bool ordered);

// Refuses a schedule that is impossible, or that does not suit the algorithm or the preset.
absl::Status CheckSchedule(const TrainOptions& options);

// The phases that a checked schedule stands for. Each has a rate and a decay, except in batch.
std::vector<Phase> ResolvePhases(const TrainOptions& options, const Grid& grid, int64_t rows,
                                 bool ordered);

}  // namespace som
