#include "core/io/losses.h"

#include <algorithm>
#include <utility>

namespace som {

std::vector<std::string> LostInCodebook(const Map& map, Format format) {
  const bool cod = format == Format::kSompak;
  const bool bare = format == Format::kNpy;
  const GridSpec& grid = map.grid.spec();
  const auto& steps = map.features.normalizations;
  std::vector<std::string> lost;
  for (const auto& [is_lost, what] : {
           std::pair(!std::ranges::all_of(steps, &Normalization::empty), "normalisation"),
           {!map.measure.mask.empty(), "mask"},
           {map.measure.metric != Metric::kEuclidean, "metric"},
           {!cod && format != Format::kCsv && !map.features.names.empty(), "column names"},
           {bare && map.ordered, "size"},
           {!cod && map.ordered && (format != Format::kWts || map.grid.is_hexa()), "lattice"},
           {grid.shape != Shape::kSheet, "wrapping"},
           {!cod && !map.labels.empty(), "labels"},
           {!map.clusters.empty(), "clusters"},
           {!map.distance_quantiles.empty(), "quantiles for anomalies"},
       }) {
    if (is_lost) lost.emplace_back(what);
  }
  return lost;
}

}  // namespace som
