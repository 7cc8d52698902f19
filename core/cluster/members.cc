#include "core/cluster/members.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "core/base/parallel.h"

namespace som {
namespace {

constexpr int64_t kUnitsInBlock = 256;

void ScaleToUnitLength(std::span<float> place) {
  double square = 0;
  for (const double value : place) square += value * value;
  if (square == 0) return;
  const double length = std::sqrt(square);
  for (float& value : place) value = static_cast<float>(value / length);
}

Matrix PlacesOf(const Map& map) {
  const std::vector<double>& mask = map.measure.mask;
  // Halved, so that the difference of any two values is within the range of float32.
  std::vector<double> scales(map.codebook.cols(), 0.5);
  const double heaviest = mask.empty() ? 1 : std::ranges::max(mask);
  for (size_t j = 0; j < mask.size(); ++j) scales[j] *= std::sqrt(mask[j] / heaviest);
  Matrix places = Matrix::Uninitialized(map.codebook.rows(), map.codebook.cols());
  ParallelFor(places.rows(), kUnitsInBlock, [&](int64_t begin, int64_t end) {
    for (int64_t unit = begin; unit < end; ++unit) {
      const std::span<float> place = places.row(unit);
      std::ranges::transform(map.codebook.row(unit), scales, place.begin(), std::multiplies());
      if (map.measure.metric == Metric::kCosine) ScaleToUnitLength(place);
    }
  });
  return places;
}

}  // namespace

Members MembersOf(const Map& map, std::span<const int64_t> hits) {
  Members members;
  for (int32_t unit = 0; unit < map.grid.units(); ++unit) {
    if (!hits.empty() && hits[unit] <= 0) continue;
    members.units.push_back(unit);
    members.points.weights.push_back(hits.empty() ? 1 : static_cast<double>(hits[unit]));
  }
  const Matrix places = PlacesOf(map);
  members.points.places = RowsOf(places, members.units);
  members.spacings.resize(members.units.size(), std::numeric_limits<double>::infinity());
  ParallelFor(std::ssize(members.units), kUnitsInBlock, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int32_t unit = members.units[i];
      double& spacing = members.spacings[i];
      for (const int32_t next : map.grid.Neighbors(unit, Adjacency::kSidesOnly)) {
        spacing = std::min(spacing, Distance({}, places.row(unit), places.row(next)));
      }
    }
  });
  return members;
}

}  // namespace som
