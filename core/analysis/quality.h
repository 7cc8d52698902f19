#pragma once

#include <cstdint>
#include <vector>

#include "core/map/map.h"
#include "core/search/match.h"

namespace som {

// Rows without a known value are counted, and left out of every other figure. Weights play no part.
struct Quality {
  int64_t rows = 0;
  int64_t empty_rows = 0;
  double quantization_error = 0;  // The mean distance to the winner.
  double median_quantization_error = 0;
  // The share of rows whose two best units do not touch. NaN if the map is not ordered.
  double topographic_error = 0;
  std::vector<int64_t> hits;  // The rows that each unit wins.
};

// How many matches a row MeasureQuality needs.
inline int MatchesForQuality(const Grid& grid) { return grid.units() == 1 ? 1 : 2; }

Quality MeasureQuality(const Map& map, const Matches& matches, Adjacency adjacency);

// Refuses the quality of rows that are all empty.
absl::Status CheckJudged(const Quality& quality);

}  // namespace som
