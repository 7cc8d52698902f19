#pragma once

#include <stop_token>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/map/map.h"
#include "core/map/smoother.h"
#include "core/math/column_summary.h"
#include "core/train/unit_sums.h"

namespace som {

// Turns per-unit sums into the next codebook: each unit becomes the mean of the rows, weighted by
// the neighbourhood of their winners. `format` and `summary` must outlive it.
class Updater {
 public:
  Updater(const Map& map, const SumsFormat& format, const ColumnSummary& summary);

  // Returns whether any value changed. A value that no row reaches stays as it is, and
  // all do if it is stopped.
  absl::StatusOr<bool> Update(const UnitSums& sums, double radius, const std::stop_token& stop,
                              Matrix& codebook);

 private:
  const SumsFormat& format_;
  const ColumnSummary& summary_;
  std::vector<double> unscale_;  // From a quotient of sums to the feature's units.
  Smoother smoother_;
};

}  // namespace som
