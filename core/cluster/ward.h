#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "core/base/status.h"
#include "core/cluster/points.h"

// Ward's method on weighted points. It is exact, keeps no points x points matrix, and gives the
// same result at any thread count.
namespace som {

struct Merge {
  int32_t first;  // A point of each of the two clusters.
  int32_t second;
  double cost;  // The rise in the weighted sum of squared distances to the clusters' centres.
};

// The merges that make one cluster of the points, cheapest first.
absl::StatusOr<std::vector<Merge>> Ward(const Points& points, const std::stop_token& stop = {});

// For each point the ones that it touches, and that touch it.
using Neighbors = std::vector<std::vector<int32_t>>;

// The same, but only clusters that touch are joined, so a later merge may be cheaper. There must be
// a path from every point to every other.
std::vector<Merge> ConnectedWard(const Points& points, Neighbors neighbors);

// The `count` clusters that the first merges leave, in order of their first points.
Groups Cut(const std::vector<Merge>& merges, int32_t count);

}  // namespace som
