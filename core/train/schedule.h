#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/base/status.h"
#include "core/map/grid.h"
#include "core/train/options.h"

namespace som {

// The SOM Toolbox's rough and fine phases at normal length. A codebook that is not yet `ordered`
// starts with twice the radius.
std::array<Phase, 2> ToolboxPhases(const Grid& grid, int64_t rows, bool ordered);

absl::Status Validate(const Schedule& schedule);

// The phases that a valid schedule stands for.
std::vector<Phase> ResolvePhases(const Schedule& schedule, const Grid& grid, int64_t rows,
                                 bool ordered);

double RadiusAt(const Phase& phase, int64_t epoch);

}  // namespace som
