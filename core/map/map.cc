#include "core/map/map.h"

#include <algorithm>
#include <cmath>

#include "core/base/limits.h"

namespace som {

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
  return Validate(map.measure, features);
}

absl::Status CheckOrdered(const Map& map, std::string_view what) {
  if (map.ordered) return absl::OkStatus();
  return Invalid(
      "%s needs units that are ordered on a grid, and those of neural gas are not; "
      "train with --algorithm batch or sequential",
      what);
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
