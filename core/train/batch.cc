#include "core/train/batch.h"

#include <algorithm>
#include <vector>

#include "core/base/parallel.h"
#include "core/train/engine.h"
#include "core/train/journal.h"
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

}  // namespace

absl::Status TrainBatch(const Samples& samples, const ColumnSummary& summary,
                        std::span<const Phase> phases, const ProgressCallback& progress,
                        const std::stop_token& stop, TrainResult& result) {
  Map& map = result.map;
  SOM_ASSIGN_OR_RETURN(Journal journal, Journal::Open(phases, 1, progress, result));
  const int64_t epochs = journal.planned_epochs();
  const SumsFormat format(summary);
  SOM_ASSIGN_OR_RETURN(const std::unique_ptr<Engine> engine,
                       MakeEngine({samples, map.measure, format, map.grid.units(), epochs + 1},
                                  result.resolved.device));
  result.resolved.device = engine->device();

  Probes probes(samples.rows);
  Updater updater(map, format, summary);
  UnitSums sums = UnitSums::Uninitialized(map.grid.units(), format.width());
  EpochRecord record;
  bool changed = true;
  for (int32_t p = 0; p < std::ssize(phases); ++p) {
    for (int64_t epoch = 0; epoch < phases[p].epochs; ++epoch) {
      const double radius = RadiusAt(phases[p], epoch, phases[p].epochs - 1);
      // An unchanged codebook has the same sums again, and at the same radius the same update.
      if (changed) {
        SOM_RETURN_IF_ERROR(
            engine->SumByWinner(map.codebook, sums, probes.rows(), probes.winners(), stop));
        record.quantization_error = probes.MeanDistance(map);
      }
      if (changed || radius != record.radius) {
        changed = updater.Update(sums, radius, stop, map.codebook);
      }
      SOM_RETURN_IF_ERROR(CheckStop(stop));
      record.phase = p;
      record.radius = radius;
      journal.Advance(1);
      if (journal.EndEpoch(record, phases[p].epochs - epoch - 1)) break;
    }
  }

  SOM_ASSIGN_OR_RETURN(result.matches,
                       engine->FindNearest(map.codebook, MatchesForQuality(map.grid), stop));
  result.quality = MeasureQuality(map, result.matches, Adjacency::kWithDiagonals);
  return absl::OkStatus();
}

}  // namespace som
