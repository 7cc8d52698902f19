#include "core/train/journal.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/io/archive_parts.h"

namespace som {
namespace {

double LargestChange(std::span<const float> before, std::span<const float> after) {
  double largest = 0;
#pragma omp simd reduction(max : largest)
  for (size_t i = 0; i < before.size(); ++i) {
    largest = std::max(largest, std::abs(static_cast<double>(after[i]) - before[i]));
  }
  return largest;
}

}  // namespace

std::vector<int64_t> ProbeRows(int64_t rows) {
  std::vector<int64_t> chosen(std::min<int64_t>(rows, 1024));
  for (int64_t i = 0; i < std::ssize(chosen); ++i) chosen[i] = i * rows / std::ssize(chosen);
  return chosen;
}

absl::StatusOr<std::optional<ContainerReader>> Journal::Open(int64_t steps_per_epoch) {
  steps_per_epoch_ = steps_per_epoch;
  int64_t steps = 0;
  for (const Phase& planned : phases_) {
    steps += StepsOf(planned, steps_per_epoch);
    planned_epochs_ += CeilDiv(StepsOf(planned, steps_per_epoch), steps_per_epoch);
  }
  if (planned_epochs_ > kMaxEpochs) {
    return Invalid("%d steps are %d epochs of these rows, which is past the limit of %d", steps,
                   planned_epochs_, kMaxEpochs);
  }
  const std::vector<int64_t>& snapshots = result_.resolved.snapshots;
  if (!snapshots.empty() && snapshots.back() > steps) {
    const bool batch = result_.resolved.algorithm == Algorithm::kBatch;
    return Invalid("--snapshots asks for step %d, but this training has %d steps, each of %s",
                   snapshots.back(), steps, batch ? "one epoch" : "one row");
  }
  const int64_t values = std::ssize(result_.map.codebook.values());
  if (std::ssize(snapshots) * values > kMaxSnapshotValues) {
    return Invalid("%d --snapshots of %d values each are past the limit of %d values in all",
                   snapshots.size(), values, kMaxSnapshotValues);
  }
  if (result_.resolved.tolerance) before_ = result_.map.codebook;

  const std::optional<Bytes> last = checkpoints_ != nullptr ? checkpoints_->Last() : std::nullopt;
  if (!last) {
    Advance(0);
    return std::nullopt;
  }
  SOM_ASSIGN_OR_RETURN(ContainerReader file,
                       OrDataLoss(ContainerReader::Open(*last, "checkpoint")));
  SOM_RETURN_IF_ERROR(Restore(file));
  ReportProgress();
  return std::optional(std::move(file));
}

int64_t Journal::StepsToSnapshot() const {
  const std::vector<int64_t>& wanted = result_.resolved.snapshots;
  const size_t taken = result_.map.snapshots.size();
  return taken < wanted.size() ? wanted[taken] - steps_ : std::numeric_limits<int64_t>::max();
}

void Journal::Advance(int64_t steps) {
  step_ += steps;
  steps_ += steps;
  if (StepsToSnapshot() == 0) result_.map.snapshots.push_back({steps_, result_.map.codebook});
}

void Journal::EndEpoch(EpochRecord record) {
  const int64_t to_come = CeilDiv(StepsOf(phase(), steps_per_epoch_) - step_, steps_per_epoch_);
  record.phase = phase_;
  record.steps = steps_;
  bool settled = false;
  if (const std::optional<double> tolerance = result_.resolved.tolerance) {
    record.change = LargestChange(before_.values(), result_.map.codebook.values());
    before_ = result_.map.codebook;
    settled = to_come > 0 && *record.change < *tolerance;
  }
  if (settled) {
    planned_epochs_ -= to_come;
    result_.notes.push_back(
        absl::StrFormat("phase %d met the tolerance at radius %.3g; epochs skipped: %d",
                        record.phase + 1, record.radius, to_come));
  }
  result_.history.push_back(record);
  if (settled || to_come == 0) {
    ++phase_;
    step_ = 0;
  }
  ReportProgress();
}

void Journal::ReportProgress() const {
  if (!progress_ || result_.history.empty()) return;
  progress_(std::ssize(result_.history), planned_epochs_, result_.history.back());
}

}  // namespace som
