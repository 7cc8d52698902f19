#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/matrix.h"

namespace som {

// Each column's known values in brief. A column without any has zeros.
struct ColumnSummary {
  std::vector<double> count;
  std::vector<double> mean;
  std::vector<double> least;
  std::vector<double> most;
  std::vector<double> weighted_magnitude;  // The sum of weight * |value|.
  double total_weight = 0;
  bool has_missing = false;
};

// One pass, with the same bits at any thread count. `weights` has one a row, or none for all ones.
ColumnSummary SummarizeColumns(MatrixView rows, std::span<const double> weights = {});

}  // namespace som
