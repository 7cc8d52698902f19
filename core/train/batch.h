#pragma once

#include <stop_token>

#include "core/base/status.h"
#include "core/data/feature_space.h"
#include "core/math/column_summary.h"
#include "core/train/journal.h"

namespace som {

// Trains result.map on the samples through the journal's phases, on the device that result.resolved
// asks for. Fills in the device that was used, and the matches unless the metric is cosine.
absl::Status TrainBatch(const Samples& samples, const ColumnSummary& summary, Journal& journal,
                        const std::stop_token& stop, TrainResult& result);

}  // namespace som
