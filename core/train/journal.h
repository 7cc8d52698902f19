#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "core/base/status.h"
#include "core/io/container.h"
#include "core/train/train.h"

namespace som {

inline int64_t StepsOf(const Phase& phase, int64_t steps_per_epoch) {
  return phase.steps + phase.epochs * steps_per_epoch;
}

// The rows on which each epoch's error is measured.
std::vector<int64_t> ProbeRows(int64_t rows);

// What every algorithm does between its steps: it keeps its place in the phases, the history, the
// snapshots and the checkpoints, reports progress, and watches the tolerance. It reads the codebook
// in the result. Its arguments must outlive it.
class Journal {
 public:
  // Adds what only the algorithm knows to a checkpoint.
  using StateWriter = absl::FunctionRef<void(ContainerWriter&)>;

  Journal(std::span<const Phase> phases, const ProgressCallback& progress, Checkpoints* checkpoints,
          TrainResult& result)
      : phases_(phases), progress_(progress), checkpoints_(checkpoints), result_(result) {}

  // Refuses too many epochs, and snapshots that are too large or past the end. If there is a
  // checkpoint, puts itself and the result where that was taken, and returns it.
  absl::StatusOr<std::optional<ContainerReader>> Open(int64_t steps_per_epoch);

  bool finished() const { return phase_ == std::ssize(phases_); }
  const Phase& phase() const { return phases_[phase_]; }
  int64_t step() const { return step_; }  // Within the phase.
  int64_t epochs_left() const { return planned_epochs_ - std::ssize(result_.history); }

  // The most steps that may pass before Advance has to see the codebook.
  int64_t StepsToSnapshot() const;
  void Advance(int64_t steps);

  // Goes on to the next phase if this one is over, or the codebook has settled.
  void EndEpoch(EpochRecord record);

  bool CheckpointDue() const { return checkpoints_ != nullptr && checkpoints_->Due(); }
  void SaveCheckpoint(StateWriter add_state = [](ContainerWriter&) {});

 private:
  absl::Status Restore(const ContainerReader& file);
  void ReportProgress() const;

  std::span<const Phase> phases_;
  const ProgressCallback& progress_;
  Checkpoints* checkpoints_;
  TrainResult& result_;

  int64_t steps_per_epoch_ = 1;
  int64_t planned_epochs_ = 0;
  int32_t phase_ = 0;
  int64_t step_ = 0;
  int64_t steps_ = 0;  // In all phases.
  int64_t steps_saved_ = 0;
  Matrix before_;  // The codebook as the epoch began, if there is a tolerance.
};

// Fills `values` from a checkpoint's array, which must have as many.
template <typename T>
absl::Status RestoreArray(const ContainerReader& file, const std::string& name,
                          std::span<T> values) {
  SOM_ASSIGN_OR_RETURN(const std::span<const T> saved, file.Array<T>(name));
  if (saved.size() != values.size()) return ContainerReader::Damaged(name);
  std::ranges::copy(saved, values.begin());
  return absl::OkStatus();
}

}  // namespace som
