#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/matrix.h"
#include "core/math/column_summary.h"
#include "core/search/match.h"

namespace som {

// For each unit, the weighted sum of the rows that it wins and then their weight, in 64-bit fixed
// point. Whole numbers add up to the same in any order, on any thread or device, and a row can be
// taken out again exactly.
using UnitSums = MatrixOf<int64_t>;

// A row of weight g adds trunc(x[j] * g * value_scales[j]) to column j, and trunc(g * weight_scale)
// to WeightColumn(j), for each value that it has. The scales are powers of two, as large as they
// can be with no risk of overflow.
struct SumsFormat {
  explicit SumsFormat(const ColumnSummary& summary);

  int64_t features() const { return std::ssize(value_scales); }
  int64_t width() const { return WeightColumn(features() - 1) + 1; }
  int64_t WeightColumn(int64_t feature) const {
    return features() + (weight_per_feature ? feature : 0);
  }

  std::vector<double> value_scales;
  double weight_scale;
  bool weight_per_feature;  // Where values are missing. Otherwise the features share one weight.
};

// Takes each moved row out of one unit's sums and adds it to another's. `weights` has one for each
// row, or none for all ones.
void MoveRows(const SumsFormat& format, std::span<const double> weights,
              std::span<const Move> moves, MatrixSpan<int64_t> sums);

}  // namespace som
