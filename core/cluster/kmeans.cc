#include "core/cluster/kmeans.h"

#include <algorithm>
#include <utility>

#include "core/search/searcher.h"

namespace som {
namespace {

constexpr int kMostRounds = 300;

}  // namespace

absl::StatusOr<Groups> KMeans(const Points& points, Groups groups, const std::stop_token& stop) {
  GroupSums sums(points, groups);
  bool moved = true;
  for (int round = 0; round < kMostRounds && moved; ++round) {
    const Matrix means = sums.Centroids().places;
    SOM_ASSIGN_OR_RETURN(const Matches nearest,
                         Searcher(means, {}).FindNearest(points.places, 1, stop));
    moved = false;
    for (int32_t point = 0; point < points.size(); ++point) {
      const int32_t target = nearest(point, 0).unit;
      if (target == groups[point] || sums.SizeOf(groups[point]) == 1) continue;
      sums.Count(point, std::exchange(groups[point], target), -1);
      sums.Count(point, target, 1);
      moved = true;
    }
  }
  return groups;
}

}  // namespace som
