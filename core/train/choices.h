#pragma once

#include "core/base/status.h"
#include "core/train/train.h"

namespace som {

// Whether the algorithm moves a winner's neighbours on the grid.
inline bool UsesGrid(Algorithm algorithm) {
  return algorithm == Algorithm::kBatch || algorithm == Algorithm::kSequential;
}

// Sets the algorithm and, wherever they apply, the preset, the order, the initialisation and the
// normalisation. Puts the snapshots in order.
TrainOptions WithDefaults(TrainOptions options, const Start& start);

// Refuses options that make no sense together. They have been through WithDefaults.
absl::Status CheckChoices(const TrainOptions& options, const Start& start, const Table& table);

}  // namespace som
