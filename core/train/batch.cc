#include "core/train/batch.h"

#include <algorithm>
#include <vector>

#include "core/base/parallel.h"
#include "core/train/engine.h"
#include "core/train/rates.h"
#include "core/train/updater.h"

namespace som {
namespace {

// The rows on which each epoch's error is measured.
class Probes {
 public:
  explicit Probes(MatrixView rows)
      : all_rows_(rows), rows_(ProbeRows(rows.rows())), winners_(rows_.size()) {}

  std::span<const int64_t> rows() const { return rows_; }
  std::span<int32_t> winners() { return winners_; }

  double MeanDistance(const Map& map) const {
    std::vector<double> distances(rows_.size());
    ParallelFor(
        std::ssize(rows_), CeilDiv(1 << 16, all_rows_.cols()), [&](int64_t begin, int64_t end) {
          for (int64_t i = begin; i < end; ++i) {
            if (winners_[i] == kNoUnit) continue;
            distances[i] =
                Distance(map.measure, all_rows_.row(rows_[i]), map.codebook.row(winners_[i]));
          }
        });
    double sum = 0;
    for (const double distance : distances) sum += distance;
    return sum / std::max<int64_t>(1, std::ssize(rows_) - std::ranges::count(winners_, kNoUnit));
  }

 private:
  MatrixView all_rows_;
  std::vector<int64_t> rows_;
  std::vector<int32_t> winners_;
};

// When it is stopped, the codebook is that of the last whole epoch.
absl::Status RunEpochs(const EngineInput& input, const ColumnSummary& summary, Engine& engine,
                       Journal& journal, const std::stop_token& stop, Map& map) {
  Probes probes(input.samples.rows);
  Updater updater(map, input.format, summary);
  UnitSums sums = UnitSums::Uninitialized(map.grid.units(), input.format.width());
  EpochRecord record;
  bool changed = true;
  while (!journal.finished()) {
    SOM_RETURN_IF_ERROR(CheckStop(stop));
    const double radius = RadiusAt(journal.phase(), journal.step(), journal.phase().epochs - 1);
    // An unchanged codebook has the same sums again, and at the same radius the same update.
    if (changed) {
      SOM_RETURN_IF_ERROR(
          engine.SumByWinner(map.codebook, sums, probes.rows(), probes.winners(), stop));
      record.quantization_error = probes.MeanDistance(map);
    }
    if (changed || radius != record.radius) {
      SOM_ASSIGN_OR_RETURN(changed, updater.Update(sums, radius, stop, map.codebook));
    }
    record.radius = radius;
    journal.Advance(1);
    journal.EndEpoch(record);
    if (journal.CheckpointDue()) journal.SaveCheckpoint();
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status TrainBatch(const Samples& samples, const ColumnSummary& summary, Journal& journal,
                        const std::stop_token& stop, TrainResult& result) {
  Map& map = result.map;
  SOM_RETURN_IF_ERROR(journal.Open(1).status());
  const SumsFormat format(summary);
  const EngineInput input{samples, map.measure, format, map.grid.units(),
                          journal.epochs_left() + 1};
  SOM_ASSIGN_OR_RETURN(const std::unique_ptr<Engine> engine,
                       MakeEngine(input, result.resolved.device));
  result.resolved.device = engine->device();

  absl::Status status = [&]() -> absl::Status {
    SOM_RETURN_IF_ERROR(RunEpochs(input, summary, *engine, journal, stop, map));
    if (map.measure.metric == Metric::kCosine) return absl::OkStatus();
    SOM_ASSIGN_OR_RETURN(result.matches,
                         engine->FindNearest(map.codebook, MatchesForQuality(map.grid), stop));
    return absl::OkStatus();
  }();
  if (absl::IsCancelled(status)) journal.SaveCheckpoint();
  return status;
}

}  // namespace som
