#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/status.h"
#include "core/train/train.h"

namespace som {

inline int64_t StepsOf(const Phase& phase, int64_t steps_per_epoch) {
  return phase.steps + phase.epochs * steps_per_epoch;
}

// The rows on which each epoch's error is measured.
std::vector<int64_t> ProbeRows(int64_t rows);

// What every algorithm does between its steps: it keeps the history and the snapshots, reports
// progress, and watches the tolerance. It reads the codebook in the result.
class Journal {
 public:
  // Refuses too many epochs, and snapshots that are too large or past the end. Takes that of step
  // 0.
  static absl::StatusOr<Journal> Open(std::span<const Phase> phases, int64_t steps_per_epoch,
                                      const ProgressCallback& progress, TrainResult& result);

  int64_t planned_epochs() const { return planned_epochs_; }

  // The most steps that may pass before Advance has to see the codebook.
  int64_t StepsToSnapshot() const;
  void Advance(int64_t steps);

  // Returns true if the codebook has settled, so that the phase's `epochs_left` are to be skipped.
  bool EndEpoch(EpochRecord record, int64_t epochs_left);

 private:
  Journal(const ProgressCallback& progress, TrainResult& result)
      : progress_(&progress), result_(&result) {}

  const ProgressCallback* progress_;
  TrainResult* result_;
  int64_t planned_epochs_ = 0;
  int64_t steps_ = 0;
  Matrix before_;  // The codebook as the epoch began, if there is a tolerance.
};

}  // namespace som
