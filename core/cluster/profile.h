#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/base/status.h"
#include "core/data/table.h"
#include "core/map/map.h"
#include "core/search/match.h"

// What each of a map's clusters is like. The map must have clusters.
namespace som {

struct FeatureProfile {
  // The mean of the normalised values, turned back into original units (a direction's has none), in
  // the cluster and in all the others. NaN where there is no value.
  double mean = 0;
  double mean_elsewhere = 0;
  // How far apart the two are, in standard deviations of all the normalised values.
  double contrast = 0;
};

struct ClusterProfile {
  int32_t units = 0;
  int64_t weight = 0;                // Its rows, or its units if no rows are known.
  int32_t leading_class = kNoClass;  // The one with the most votes on its units.
  double purity = 0;                 // That class's share of them.
  std::vector<FeatureProfile> features;
  std::vector<int64_t> distinctive;  // Up to 3 features with a marked contrast, strongest first.
};

// From the prototypes. `hits` has a weight for each, or none for all ones.
std::vector<ClusterProfile> ProfileClusters(const Map& map, std::span<const int64_t> hits);

// From the rows, whose winners are in `matches`.
absl::StatusOr<std::vector<ClusterProfile>> ProfileClusters(const Map& map, const Table& table,
                                                            const Matches& matches);

}  // namespace som
