#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/data/feature_space.h"
#include "core/data/table.h"
#include "core/map/grid.h"
#include "core/map/neighborhood.h"
#include "core/map/unit_labels.h"
#include "core/search/measure.h"

namespace som {

inline constexpr int32_t kMaxClusters = 1'000;

// The codebook as it was after so many steps of training.
struct Snapshot {
  int64_t step = 0;
  Matrix codebook;

  bool operator==(const Snapshot&) const = default;
};

// All that it takes to place raw rows on a trained map.
struct Map {
  Grid grid;
  Matrix codebook;  // Units x features, normalised, all finite.
  FeatureSpace features;
  Measure measure;
  Neighborhood neighborhood;
  // False after neural gas: the grid then only numbers the units, and says nothing of nearness.
  bool ordered = true;
  std::vector<Snapshot> snapshots;  // In rising order of step.
  double radius = 1;  // The last one of training, at which measures apply the neighbourhood.
  UnitLabels labels;
  std::vector<int32_t> clusters;  // One a unit, from 0 without a gap. Empty: not clustered.
  // Of the distances from the training rows to their winners, rising. Empty after a codebook.
  std::vector<double> distance_quantiles;
  // Units that training drew away to outliers, rising. Anomalies are measured from the others.
  std::vector<int32_t> outlying_units;

  bool operator==(const Map&) const = default;
};

// 0 if the map has not been clustered.
int32_t CountClusters(const Map& map);

absl::Status CheckCodebookSize(int64_t units, int64_t features);

// Checks that the parts fit each other, are within the limits and are finite.
absl::Status Validate(const Map& map);

// Refuses `what`, such as "a U-matrix", on a map whose grid means nothing.
absl::Status CheckOrdered(const Map& map, std::string_view what);

absl::Status CheckClustered(const Map& map);

// The map as one of its snapshots has it.
absl::StatusOr<Map> AtSnapshot(const Map& map, int64_t step);

// Prototypes from outside, with what their file says about them.
struct Codebook {
  Table vectors;  // One row a unit, in unit order.
  std::optional<GridSize> size;
  std::optional<Lattice> lattice;
  std::optional<NeighborhoodKind> neighborhood;
  bool normalized = false;  // False: in original units.
};

}  // namespace som
