#pragma once

#include <cstdint>

#include "core/base/status.h"
#include "core/train/train.h"

namespace som {

// What a training is expected to take.
struct TrainingCost {
  // At its peak, besides the table. It is meant to err on the high side.
  int64_t memory_bytes = 0;
  // In multiply-adds of a plain search. Good for telling small trainings from large ones.
  double work = 0;
  bool parallel = true;  // False: it keeps only one thread busy.
};

// Fails as CheckTraining does, and is as quick. `threads` is the most that it may use.
absl::StatusOr<TrainingCost> EstimateTraining(const Table& table, const TrainOptions& options,
                                              const Start& start, int threads);

}  // namespace som
