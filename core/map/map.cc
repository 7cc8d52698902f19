#include "core/map/map.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/base/limits.h"

namespace som {
namespace {

bool AllFinite(const auto& values) {
  return std::ranges::all_of(values, [](auto value) { return std::isfinite(value); });
}

absl::Status CheckClusters(const std::vector<int32_t>& clusters, int32_t units) {
  if (clusters.empty()) return absl::OkStatus();
  const auto [least, most] = std::ranges::minmax(clusters);
  if (std::ssize(clusters) == units && least == 0 && most < kMaxClusters) {
    std::vector<bool> used(most + 1);
    for (const int32_t cluster : clusters) used[cluster] = true;
    if (std::ranges::all_of(used, std::identity())) return absl::OkStatus();
  }
  return Invalid("each of the map's %d units needs one of at most %d clusters, and each a unit",
                 units, kMaxClusters);
}

absl::Status CheckAnomalyParts(const Map& map) {
  const std::vector<double>& quantiles = map.distance_quantiles;
  if (!quantiles.empty() && (quantiles.size() < 2 || !AllFinite(quantiles) || quantiles[0] < 0 ||
                             !std::ranges::is_sorted(quantiles))) {
    return Invalid("the quantiles of distance must be at least 2 finite numbers that rise from 0");
  }
  const std::vector<int32_t>& outlying = map.outlying_units;
  if (!outlying.empty() &&
      (std::ssize(outlying) >= map.grid.units() || outlying.front() < 0 ||
       outlying.back() >= map.grid.units() ||
       std::ranges::adjacent_find(outlying, std::greater_equal()) != outlying.end())) {
    return Invalid("the outlying units must be some of the map's, in rising order");
  }
  return absl::OkStatus();
}

absl::Status CheckSnapshots(const Map& map) {
  int64_t earlier = -1;
  for (const Snapshot& snapshot : map.snapshots) {
    const Matrix& codebook = snapshot.codebook;
    if (snapshot.step <= earlier || codebook.rows() != map.codebook.rows() ||
        codebook.cols() != map.codebook.cols() || !AllFinite(codebook.values())) {
      return Invalid("the snapshot at step %d is out of order or is no codebook of this map",
                     snapshot.step);
    }
    earlier = snapshot.step;
  }
  return absl::OkStatus();
}

}  // namespace

int32_t CountClusters(const Map& map) {
  return map.clusters.empty() ? 0 : std::ranges::max(map.clusters) + 1;
}

absl::Status CheckCodebookSize(int64_t units, int64_t features) {
  if (units * features <= kMaxCodebookValues) return absl::OkStatus();
  return Invalid("%d units of %d features are past the limit of %d values; use a smaller --size",
                 units, features, kMaxCodebookValues);
}

absl::Status Validate(const Map& map) {
  const int64_t features = map.features.dimension();
  if (features < 1) return Invalid("a map needs at least one feature");
  if (map.codebook.rows() != map.grid.units()) {
    return Invalid("a %s grid has %d units, but the codebook has %d rows",
                   ToString(map.grid.spec().size), map.grid.units(), map.codebook.rows());
  }
  if (map.codebook.cols() != features ||
      (!map.features.names.empty() && std::ssize(map.features.names) != features)) {
    return Invalid("the map has %d features, but its codebook has %d columns and %d names",
                   features, map.codebook.cols(), map.features.names.size());
  }
  SOM_RETURN_IF_ERROR(CheckCodebookSize(map.grid.units(), features));
  const auto values = map.codebook.values();
  const auto bad = std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
  if (bad != values.end()) {
    const int64_t index = bad - values.begin();
    return Invalid("unit %d of the codebook has no finite value in column %d", index / features,
                   index % features + 1);
  }
  SOM_RETURN_IF_ERROR(Validate(map.neighborhood));
  if (!std::isfinite(map.radius) || map.radius < 0) return Invalid("the radius must be 0 or more");
  SOM_RETURN_IF_ERROR(Validate(map.labels, map.grid.units()));
  SOM_RETURN_IF_ERROR(CheckClusters(map.clusters, map.grid.units()));
  SOM_RETURN_IF_ERROR(CheckAnomalyParts(map));
  SOM_RETURN_IF_ERROR(CheckSnapshots(map));
  return Validate(map.measure, features);
}

absl::Status CheckOrdered(const Map& map, std::string_view what) {
  if (map.ordered) return absl::OkStatus();
  return Invalid(
      "%s needs units that are ordered on a grid, and those of neural gas are not; "
      "train with --algorithm batch or sequential",
      what);
}

absl::Status CheckClustered(const Map& map) {
  if (!map.clusters.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError("the map has no clusters; `som cluster` gives it some");
}

absl::StatusOr<Map> AtSnapshot(const Map& map, int64_t step) {
  const auto found = std::ranges::find(map.snapshots, step, &Snapshot::step);
  if (found != map.snapshots.end()) {
    return Map{.grid = map.grid,
               .codebook = found->codebook,
               .features = map.features,
               .measure = map.measure,
               .neighborhood = map.neighborhood,
               .ordered = map.ordered,
               .radius = map.radius};
  }
  std::string steps;
  for (const Snapshot& kept : map.snapshots) absl::StrAppendFormat(&steps, " %d", kept.step);
  return absl::NotFoundError(absl::StrFormat(
      "the map has no snapshot at step %d; %s", step,
      steps.empty() ? "train with --snapshots to keep some" : "it has them at" + steps));
}

}  // namespace som
