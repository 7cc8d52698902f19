#pragma once

#include <span>
#include <stop_token>

#include "core/base/status.h"
#include "core/data/feature_space.h"
#include "core/math/column_summary.h"
#include "core/train/train.h"

namespace som {

// Trains result.map on the samples through `phases`, on the device that result.resolved asks for.
// Fills in the history, the quality and the device that was used.
absl::Status TrainBatch(const Samples& samples, const ColumnSummary& summary,
                        std::span<const Phase> phases, const ProgressCallback& progress,
                        const std::stop_token& stop, TrainResult& result);

}  // namespace som
