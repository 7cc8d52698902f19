#pragma once

#include "core/data/feature_space.h"
#include "core/map/map.h"
#include "core/train/rows.h"

// How a map's values are put before a reader. Under the cosine metric they are parts of a
// direction, which has no original units.
namespace som {

inline bool HoldsDirections(const Map& map) { return map.measure.metric == Metric::kCosine; }

// What to undo before a feature's value is shown.
inline Normalization ShownThrough(const Map& map, int64_t feature) {
  return HoldsDirections(map) ? Normalization() : map.features.normalizations[feature];
}

// The table's rows on the scale of the prototypes. A row without a direction is all NaN.
inline absl::StatusOr<Samples> BesidePrototypes(const Map& map, const Table& table) {
  SOM_ASSIGN_OR_RETURN(const Samples samples, ToSamples(map.features, table));
  return HoldsDirections(map) ? ToUnitLength(samples, map.measure.mask) : samples;
}

}  // namespace som
