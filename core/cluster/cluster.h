#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/status.h"
#include "core/map/map.h"

// Clusters of a map's units. docs/clusters.md gives the rules.
namespace som {

// `connected` is Ward's method among neighbours on the grid. K-means starts from Ward's clusters.
enum class ClusterMethod { kWard, kConnected, kKMeans };
constexpr EnumNames<3> NamesOf(ClusterMethod) { return {"ward", "connected", "kmeans"}; }

struct ClusterOptions {
  ClusterMethod method = ClusterMethod::kWard;
  std::optional<int32_t> k;  // Default: from 2 to 30, by the silhouette.
};

struct Clustering {
  std::vector<int32_t> clusters;     // As Map has them, the one with the most hits first.
  std::optional<double> silhouette;  // One cluster has none.
  std::vector<double> silhouettes;   // If k was chosen: for 2 clusters, for 3, and so on.
};

// `hits` has a weight for each unit, or none for all ones. Units without hits take no part, and
// then join the nearest that has some. The same result at any thread count.
absl::StatusOr<Clustering> ClusterUnits(const Map& map, std::span<const int64_t> hits,
                                        const ClusterOptions& options,
                                        const std::stop_token& stop = {});

}  // namespace som
