#pragma once

#include <string>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/map/map.h"

namespace som {

// How a unit's own cell sums up the distances to its neighbours.
enum class UMatrixMode { kMedian, kMean, kMin, kMax };
constexpr EnumNames<4> NamesOf(UMatrixMode) { return {"median", "mean", "min", "max"}; }

struct UMatrixOptions {
  UMatrixMode mode = UMatrixMode::kMedian;
  std::vector<std::string> columns;  // Names, or numbers counted from 1. Empty: all features.
};

// Distances between neighbouring prototypes. Unit (r, c) has cell (2r, 2c), and the cells between
// hold the distances. An axis of n units has 2n - 1 cells, or 2n where it wraps, the last being
// the seam. Needs one layer and at least two units.
absl::StatusOr<MatrixOf<double>> ComputeUMatrix(const Map& map, const UMatrixOptions& options);

}  // namespace som
