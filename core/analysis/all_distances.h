#pragma once

#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

#include "core/analysis/rows_by_unit.h"
#include "core/base/status.h"
#include "core/map/map.h"

namespace som {

// A sum, for each unit, over the squared distances of all rows to it.
struct DistanceSum {
  // What the rows of `winner` count for at `unit`. Where it is 0 for a whole tile of units, those
  // distances are not computed.
  absl::FunctionRef<double(int32_t unit, int32_t winner)> weight;
  // Turns squared distances into the terms of the sum, in place.
  absl::FunctionRef<void(std::span<double>)> term;
};

// In float64 and the map's metric, a few rows and units at a time. `rows` are normalised. Gives the
// same bits at any thread count.
absl::StatusOr<std::vector<double>> SumOverDistances(const Map& map, MatrixView rows,
                                                     const RowsByUnit& by_unit,
                                                     const DistanceSum& sum,
                                                     const std::stop_token& stop);

}  // namespace som
