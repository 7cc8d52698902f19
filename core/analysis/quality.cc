#include "core/analysis/quality.h"

#include <cmath>

#include "core/base/buffer.h"
#include "core/math/median.h"

namespace som {

Quality MeasureQuality(const Map& map, const Matches& matches, Adjacency adjacency) {
  const Grid& grid = map.grid;
  Quality quality{.rows = matches.rows(), .hits = std::vector<int64_t>(grid.units())};
  Buffer<double> distances;
  distances.reserve(matches.rows());
  double total = 0;
  int64_t apart = 0;
  for (int64_t i = 0; i < matches.rows(); ++i) {
    const Match& best = matches(i, 0);
    if (best.unit == kNoUnit) continue;
    ++quality.hits[best.unit];
    distances.push_back(best.distance);
    total += best.distance;
    apart += matches.cols() > 1 && !grid.Touch(best.unit, matches(i, 1).unit, adjacency);
  }
  const int64_t known = std::ssize(distances);
  quality.empty_rows = quality.rows - known;
  if (known == 0) return quality;
  quality.quantization_error = total / known;
  quality.median_quantization_error = Median(distances);
  quality.topographic_error = map.ordered ? static_cast<double>(apart) / known : NAN;
  return quality;
}

}  // namespace som
