#pragma once

#include <stop_token>

#include "core/base/status.h"
#include "core/data/feature_space.h"
#include "core/math/column_summary.h"
#include "core/train/journal.h"
#include "core/train/rules.h"

namespace som {

// Trains result.map one row at a time, by `rule` and in the order that result.resolved asks for.
// Fills in the device.
absl::Status TrainSequentially(const Samples& samples, const ColumnSummary& summary, Rule& rule,
                               Journal& journal, const std::stop_token& stop, TrainResult& result);

}  // namespace som
