// The journal's part of a checkpoint.

#include <cmath>
#include <limits>

#include "core/io/archive_parts.h"
#include "core/train/journal.h"

namespace som {
namespace {

constexpr int64_t kRecordWidth = 6;

std::vector<double> Pack(std::span<const EpochRecord> history) {
  std::vector<double> values;
  values.reserve(history.size() * kRecordWidth);
  for (const EpochRecord& record : history) {
    values.insert(values.end(), {static_cast<double>(record.phase), record.radius,
                                 record.quantization_error, record.rate.value_or(NAN),
                                 record.change.value_or(NAN), static_cast<double>(record.steps)});
  }
  return values;
}

EpochRecord Unpack(std::span<const double> values) {
  const auto known = [](double x) { return std::isnan(x) ? std::nullopt : std::optional(x); };
  return {static_cast<int32_t>(values[0]), values[1], values[2], known(values[3]), known(values[4]),
          static_cast<int64_t>(values[5])};
}

}  // namespace

void Journal::SaveCheckpoint(StateWriter add_state) {
  if (checkpoints_ == nullptr || steps_ == steps_saved_) return;
  steps_saved_ = steps_;
  ContainerWriter file("checkpoint");
  file.Set("phase", int64_t{phase_});
  file.Set("step", step_);
  file.Set("steps", steps_);
  file.Set("planned_epochs", planned_epochs_);
  file.Set("epochs", std::ssize(result_.history));
  file.Add("history", Pack(result_.history));
  file.AddStrings("notes", {result_.notes.begin(), result_.notes.end()});
  file.Borrow<float>("codebook", result_.map.codebook.values());
  file.Borrow<float>("before", before_.values());
  file.Borrow<float>("snapshots", {});
  for (const Snapshot& snapshot : result_.map.snapshots) {
    file.Borrow("snapshots", snapshot.codebook.values());
  }
  add_state(file);
  checkpoints_->Save([&](ByteSink sink) { return file.Write(sink); });
}

absl::Status Journal::Restore(const ContainerReader& file) {
  SOM_ASSIGN_OR_RETURN(phase_, file.Count("phase", std::ssize(phases_)));
  SOM_ASSIGN_OR_RETURN(step_,
                       file.Count("step", finished() ? 0 : StepsOf(phase(), steps_per_epoch_) - 1));
  SOM_ASSIGN_OR_RETURN(steps_, file.Count("steps", std::numeric_limits<int64_t>::max()));
  steps_saved_ = steps_;
  SOM_ASSIGN_OR_RETURN(planned_epochs_, file.Count("planned_epochs", planned_epochs_));
  SOM_ASSIGN_OR_RETURN(const int64_t epochs, file.Count("epochs", planned_epochs_));
  SOM_ASSIGN_OR_RETURN(const auto history,
                       ReadMatrix<double>(file, "history", epochs, kRecordWidth));
  for (int64_t i = 0; i < epochs; ++i) result_.history.push_back(Unpack(history.row(i)));
  SOM_ASSIGN_OR_RETURN(result_.notes, file.Strings("notes"));
  Map& map = result_.map;
  SOM_RETURN_IF_ERROR(RestoreArray(file, "codebook", map.codebook.values()));
  SOM_RETURN_IF_ERROR(RestoreArray(file, "before", before_.values()));

  const std::vector<int64_t>& wanted = result_.resolved.snapshots;
  const int64_t taken = std::ranges::upper_bound(wanted, steps_) - wanted.begin();
  const int64_t units = map.codebook.rows();
  SOM_ASSIGN_OR_RETURN(const MatrixView snapshots,
                       ReadMatrix<float>(file, "snapshots", taken * units, map.codebook.cols()));
  for (int64_t i = 0; i < taken; ++i) {
    map.snapshots.push_back(
        {wanted[i], Matrix::CopyOf(snapshots.Slice(i * units, (i + 1) * units))});
  }
  return absl::OkStatus();
}

}  // namespace som
