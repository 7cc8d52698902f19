#pragma once

#include "core/base/status.h"
#include "core/train/start.h"

namespace som {

// Checks all that can be checked without reading the table's values. `options` have been through
// WithDefaults.
absl::StatusOr<Plan> CheckedPlan(const Table& table, const TrainOptions& options,
                                 const Start& start);

}  // namespace som
