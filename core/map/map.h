#pragma once

#include <optional>

#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/data/feature_space.h"
#include "core/data/table.h"
#include "core/map/grid.h"
#include "core/map/neighborhood.h"
#include "core/search/measure.h"

namespace som {

// All that it takes to place raw rows on a trained map.
struct Map {
  Grid grid;
  Matrix codebook;  // Units x features, normalised, all finite.
  FeatureSpace features;
  Measure measure;
  Neighborhood neighborhood;

  bool operator==(const Map&) const = default;
};

absl::Status CheckCodebookSize(int64_t units, int64_t features);

// Checks that the parts fit each other, are within the limits and are finite.
absl::Status Validate(const Map& map);

// Prototypes from outside, with what their file says about them.
struct Codebook {
  Table vectors;  // One row a unit, in unit order.
  std::optional<GridSize> size;
  std::optional<Lattice> lattice;
  std::optional<NeighborhoodKind> neighborhood;
  bool normalized = false;  // False: in original units.
};

}  // namespace som
