#include "core/cluster/cluster.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "core/base/parallel.h"
#include "core/cluster/hosts.h"
#include "core/cluster/kmeans.h"
#include "core/cluster/members.h"
#include "core/cluster/silhouette.h"
#include "core/cluster/ward.h"

namespace som {
namespace {

constexpr int32_t kMostChosen = 30;
constexpr int32_t kSketchPoints = 500;

// Cuts of a tree, judged on a few hundred of its twigs in place of all its points.
class Sketch {
 public:
  // For cuts into at most `most` clusters.
  Sketch(const Members& members, const std::vector<Merge>& merges, int32_t most)
      : merges_(merges),
        twigs_(Cut(merges, std::min(members.points.size(), std::max(kSketchPoints, 2 * most)))),
        centers_(GroupSums(members.points, twigs_).Centroids()),
        judge_(centers_, SpreadsOf(members)) {}

  Silhouette Judge(const Groups& of_twigs) const { return judge_.Of(of_twigs); }

  // A cluster for each twig.
  absl::StatusOr<Groups> Divide(int32_t k, ClusterMethod method) const {
    const Groups of_points = Cut(merges_, k);
    Groups groups(centers_.size());
    for (size_t point = 0; point < twigs_.size(); ++point) groups[twigs_[point]] = of_points[point];
    if (method == ClusterMethod::kKMeans) return KMeans(centers_, std::move(groups));
    return groups;
  }

  Groups ForPoints(const Groups& of_twigs) const {
    Groups groups = twigs_;
    for (int32_t& group : groups) group = of_twigs[group];
    return groups;
  }

 private:
  std::vector<double> SpreadsOf(const Members& members) const {
    const Points& points = members.points;
    std::vector<double> spreads(centers_.size());
    for (int32_t point = 0; point < points.size(); ++point) {
      const int32_t twig = twigs_[point];
      const double offset = Distance({}, points.places.row(point), centers_.places.row(twig));
      spreads[twig] +=
          (members.spacings[point] + offset) * points.weights[point] / centers_.weights[twig];
    }
    return spreads;
  }

  const std::vector<Merge>& merges_;
  Groups twigs_;
  Points centers_;
  Silhouettes judge_;
};

// Gives each point a cluster, and notes the silhouettes in `result`.
absl::StatusOr<Groups> Divide(const Members& members, const std::vector<Merge>& merges,
                              const ClusterOptions& options, const std::stop_token& stop,
                              Clustering& result) {
  const Points& points = members.points;
  if (options.k == 1 || points.size() == 1) return Groups(points.size());
  const int32_t fewest = options.k.value_or(2);
  const int32_t most = options.k.value_or(std::min(kMostChosen, points.size()));
  const Sketch sketch(members, merges, most);
  std::vector<absl::StatusOr<Groups>> divisions(most - fewest + 1);
  std::vector<Silhouette> silhouettes(divisions.size());
  ParallelFor(std::ssize(divisions), 1, [&](int64_t i, int64_t) {
    divisions[i] = sketch.Divide(fewest + i, options.method);
    if (divisions[i].ok()) silhouettes[i] = sketch.Judge(*divisions[i]);
  });
  const int32_t chosen = options.k ? 0 : ChooseGroupCount(silhouettes) - fewest;
  result.silhouette = silhouettes[chosen].mean;
  if (!options.k) {
    for (const Silhouette& silhouette : silhouettes) result.silhouettes.push_back(silhouette.mean);
  }
  SOM_ASSIGN_OR_RETURN(const Groups of_twigs, std::move(divisions[chosen]));
  Groups groups = sketch.ForPoints(of_twigs);
  if (options.method == ClusterMethod::kKMeans) return KMeans(points, std::move(groups), stop);
  return groups;
}

void PutHeaviestFirst(const Points& points, Groups& groups) {
  std::vector<double> weights(std::ranges::max(groups) + 1);
  for (int32_t point = 0; point < points.size(); ++point)
    weights[groups[point]] += points.weights[point];
  std::vector<int32_t> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int32_t group) { return weights[group]; });
  std::vector<int32_t> ranks(order.size());
  for (int32_t rank = 0; rank < std::ssize(order); ++rank) ranks[order[rank]] = rank;
  for (int32_t& group : groups) group = ranks[group];
}

absl::Status CheckCount(std::optional<int32_t> k, int64_t members) {
  if (members == 0) return Invalid("no row has a value in the map's columns, so no unit has hits");
  if (k && !(1 <= *k && *k <= kMaxClusters)) {
    return Invalid("--k must be from 1 to %d, not %d", kMaxClusters, *k);
  }
  if (k && *k > members) {
    return Invalid("--k %d is more than the %d units that have hits; ask for fewer", *k, members);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Clustering> ClusterUnits(const Map& map, std::span<const int64_t> hits,
                                        const ClusterOptions& options,
                                        const std::stop_token& stop) {
  if (!hits.empty() && std::ssize(hits) != map.grid.units()) {
    return Invalid("there are hits for %d units, and the map has %d", hits.size(),
                   map.grid.units());
  }
  const Members members = MembersOf(map, hits);
  const Points& points = members.points;
  SOM_RETURN_IF_ERROR(CheckCount(options.k, points.size()));

  std::vector<int32_t> hosts;
  std::vector<Merge> merges;
  if (options.method == ClusterMethod::kConnected) {
    SOM_RETURN_IF_ERROR(CheckOrdered(map, "--method connected"));
    hosts = AdjoiningHosts(map, members.units);
    merges = ConnectedWard(points, TouchingHosts(map.grid, hosts));
  } else {
    SOM_ASSIGN_OR_RETURN(hosts, NearestHosts(map, members.units, stop));
    SOM_ASSIGN_OR_RETURN(merges, Ward(points, stop));
  }
  Clustering result;
  SOM_ASSIGN_OR_RETURN(Groups groups, Divide(members, merges, options, stop, result));
  PutHeaviestFirst(points, groups);
  for (const int32_t host : hosts) result.clusters.push_back(groups[host]);
  return result;
}

}  // namespace som
