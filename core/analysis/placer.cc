#include "core/analysis/placer.h"

#include "core/analysis/measures.h"

namespace som {

absl::StatusOr<Placer> Placer::Create(const Projector& projector, const PlaceOptions& options) {
  constexpr int kMostBestUnits = 1000;
  constexpr int64_t kMostShares = 1000;
  if (options.k > kMostBestUnits) return Invalid("k is at most %d", kMostBestUnits);
  if (options.k < 1) return Invalid("cannot give the %d best units; k is at least 1", options.k);
  SOM_RETURN_IF_ERROR(projector.CheckMatchCount(options.k));
  const int64_t classes = std::ssize(projector.map().labels.classes.names);
  if (options.shares && (classes == 0 || classes > kMostShares)) {
    return Invalid("--shares needs a map with 1 to %d classes, not %d; see `som label`",
                   kMostShares, classes);
  }
  if (options.trajectory) SOM_RETURN_IF_ERROR(CheckOrdered(projector.map(), "a trajectory"));
  if (options.anomalies) SOM_RETURN_IF_ERROR(projector.anomaly_judge().Check(*options.anomalies));
  return Placer(projector, options);
}

absl::StatusOr<Placement> Placer::Place(const Table& table, const std::stop_token& stop,
                                        int64_t rows_before) {
  SOM_ASSIGN_OR_RETURN(const Samples samples, ToSamples(map().features, table, rows_before));
  Placement placed;
  SOM_ASSIGN_OR_RETURN(placed.matches, projector_->FindNearest(samples.rows, options_.k,
                                                               options_.device, stop, rows_before));
  if (options_.trajectory) placed.steps = TrajectorySteps(map().grid, placed.matches, last_winner_);
  if (map().labels.classifies()) {
    SOM_ASSIGN_OR_RETURN(placed.verdicts, projector_->Verdicts());
  }
  if (options_.anomalies) {
    SOM_ASSIGN_OR_RETURN(
        placed.anomalies,
        projector_->anomaly_judge().Judge(samples.rows, placed.matches, *options_.anomalies, stop));
  }
  return placed;
}

}  // namespace som
