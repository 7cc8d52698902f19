#pragma once

#include <optional>
#include <stop_token>

#include "core/base/status.h"
#include "core/data/feature_space.h"
#include "core/math/column_summary.h"
#include "core/train/train.h"

namespace som {

// What the options and the start settle before any value of the table is read.
struct Plan {
  GridSpec grid;
  bool sized = false;  // False: the size is to come from the data.
  Neighborhood neighborhood;
  Measure measure;
};

// Refuses a grid, neighbourhood or measure that is impossible or contradicts the start.
absl::StatusOr<Plan> MakePlan(const TrainOptions& options, const Start& start, int64_t features);

// About how many units a map that is not sized gets.
absl::StatusOr<int64_t> WantedUnits(const TrainOptions& options, const Table& table);

// A map before its first epoch, and the rows that it learns from.
struct Beginning {
  Map map;
  Samples samples;
  ColumnSummary summary;
};

// `options` have been through WithDefaults.
absl::StatusOr<Beginning> Begin(const Table& table, const TrainOptions& options, const Start& start,
                                const Plan& plan, const std::stop_token& stop);

}  // namespace som
