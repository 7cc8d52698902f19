// Without a constraint, two clusters that are each other's cheapest partner may be joined at any
// time, and that makes no third one cheaper to join than it was. So a shortlist stays good through
// many merges, and a search is needed only once all those that the lists settle have been made.

#include "core/cluster/ward.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

#include "core/base/parallel.h"
#include "core/cluster/forest.h"

namespace som {
namespace {

constexpr int kShortList = 8;
constexpr int kLongList = 32;

// Makes the merges that the shortlists settle, cheapest first. One that is not `constrained` waits
// if the partner may have a cheaper one of its own.
void MergeWhileSure(std::span<const int32_t> clusters, bool constrained, Forest& forest,
                    std::vector<Merge>& merges) {
  std::priority_queue<Offer, Offers, std::greater<>> queue;
  const auto enqueue = [&](int32_t cluster) {
    if (forest.IsSure(cluster)) queue.emplace(forest.CostOf(cluster), cluster);
  };
  std::ranges::for_each(clusters, enqueue);
  while (!queue.empty()) {
    const auto [cost, cluster] = queue.top();
    queue.pop();
    if (!forest.Exists(cluster) || cost != forest.CostOf(cluster) || !forest.IsSure(cluster))
      continue;
    if (!forest.Refresh(cluster)) {
      const int32_t partner = forest.PartnerOf(cluster);
      if (!constrained) {
        if (cost > forest.CostOf(partner) && forest.Refresh(partner)) enqueue(partner);
        if (cost > std::min(forest.CostOf(partner), forest.FloorOf(partner))) continue;
      }
      merges.push_back({cluster, partner, cost});
      forest.Absorb(cluster);
    }
    enqueue(cluster);
  }
}

// Searches ever more widely, until each of the clusters is sure of its partner.
absl::Status MakeSure(const std::vector<int32_t>& clusters, Forest& forest,
                      const std::stop_token& stop) {
  for (const int32_t cluster : clusters) forest.Refresh(cluster);
  std::vector<int32_t> unsure = clusters;
  const auto drop_sure = [&] {
    std::erase_if(unsure, [&](int32_t cluster) { return forest.IsSure(cluster); });
  };
  const auto set_lists = [&](absl::FunctionRef<Shortlist(int64_t)> list_at) {
    ParallelFor(std::ssize(unsure), 16, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) forest.SetShortlist(unsure[i], list_at(i));
    });
    drop_sure();
  };
  drop_sure();
  for (const int length : {kShortList, kLongList}) {
    // For a few, preparing the search would take longer than looking at every cluster.
    if (std::ssize(unsure) <= kLongList) break;
    SOM_ASSIGN_OR_RETURN(std::vector<Shortlist> lists,
                         FindShortlists(forest.centers(), unsure, clusters, length, stop));
    set_lists([&](int64_t i) { return std::move(lists[i]); });
  }
  set_lists([&](int64_t) { return Shortlist{.clusters = clusters}; });
  return CheckStop(stop);
}

std::vector<int32_t> EachPoint(const Points& points) {
  std::vector<int32_t> all(points.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace

absl::StatusOr<std::vector<Merge>> Ward(const Points& points, const std::stop_token& stop) {
  Forest forest(points, kLongList);
  std::vector<Merge> merges;
  for (std::vector<int32_t> clusters = EachPoint(points); clusters.size() > 1;) {
    SOM_RETURN_IF_ERROR(MakeSure(clusters, forest, stop));
    MergeWhileSure(clusters, /*constrained=*/false, forest, merges);
    std::erase_if(clusters, [&](int32_t cluster) { return !forest.Exists(cluster); });
  }
  std::ranges::stable_sort(merges, {}, &Merge::cost);
  return merges;
}

std::vector<Merge> ConnectedWard(const Points& points, Neighbors neighbors) {
  Forest forest(points, points.size());
  ParallelFor(points.size(), 256, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) forest.SetShortlist(i, {std::move(neighbors[i])});
  });
  std::vector<Merge> merges;
  MergeWhileSure(EachPoint(points), /*constrained=*/true, forest, merges);
  return merges;
}

Groups Cut(const std::vector<Merge>& merges, int32_t count) {
  const auto points = static_cast<int32_t>(merges.size() + 1);
  DisjointSets sets(points);
  for (const Merge& merge : std::span(merges).first(points - count)) {
    sets.Unite(merge.first, merge.second);
  }
  Groups groups(points, -1);
  int32_t seen = 0;
  for (int32_t point = 0; point < points; ++point) {
    int32_t& group = groups[sets.RootOf(point)];
    if (group < 0) group = seen++;
    groups[point] = group;
  }
  return groups;
}

}  // namespace som
