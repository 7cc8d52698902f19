#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/cluster/points.h"
#include "core/map/map.h"

namespace som {

// The units that take part in clustering, with one entry each in every list.
struct Members {
  std::vector<int32_t> units;
  // Their Euclidean distances heed the mask, and under the cosine metric only the direction.
  Points points;
  // The distance to the nearest neighbour on the grid, with hits or not.
  std::vector<double> spacings;
};

// The units that have hits, or if `hits` is empty, all of them with a weight of 1.
Members MembersOf(const Map& map, std::span<const int64_t> hits);

}  // namespace som
