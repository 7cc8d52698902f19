#include "core/analysis/projector.h"

#include "core/search/cuda/gpu.h"
#include "core/search/searcher.h"

namespace som {

Projector::Projector(Map map)
    : map_(std::move(map)), searcher_(std::make_unique<Searcher>(map_.codebook, map_.measure)) {}

Projector::~Projector() = default;

absl::StatusOr<Matches> Projector::Project(const Table& table, int k, Device device,
                                           const std::stop_token& stop) const {
  if (k < 1 || k > map_.grid.units()) {
    return Invalid("cannot give the %d best units of a map of %d; ask for 1 to %d", k,
                   map_.grid.units(), map_.grid.units());
  }
  SOM_ASSIGN_OR_RETURN(const Device chosen, ChooseDevice(device, {.rows = table.rows(),
                                                                  .features = map_.codebook.cols(),
                                                                  .units = map_.grid.units(),
                                                                  .k = k,
                                                                  .metric = map_.measure.metric}));
  SOM_ASSIGN_OR_RETURN(const Samples samples, ToSamples(map_.features, table));
  if constexpr (cuda::kBuiltWithCuda) {
    if (chosen == Device::kCuda) {
      auto matches = cuda::FindNearest(map_.codebook, map_.measure, samples.rows, k, stop);
      if (!FallsBackToCpu(device, matches.status())) return matches;
    }
  }
  return searcher_->FindNearest(samples.rows, k, stop);
}

absl::StatusOr<Quality> Projector::Judge(const Table& table, Adjacency adjacency, Device device,
                                         const std::stop_token& stop) const {
  SOM_ASSIGN_OR_RETURN(const Matches matches,
                       Project(table, MatchesForQuality(map_.grid), device, stop));
  Quality quality = MeasureQuality(map_, matches, adjacency);
  if (quality.empty_rows == quality.rows) {
    return Invalid("no row has a value in any of the map's columns, so there is nothing to judge");
  }
  return quality;
}

}  // namespace som
