#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "core/analysis/umatrix.h"
#include "core/plot/scale.h"
#include "core/plot/tiling.h"

// The numbers that colour a map.
namespace som::plot {

// The first `count` indices by falling value.
template <typename Values>
std::vector<int64_t> Largest(const Values& values, int64_t count) {
  std::vector<int64_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int64_t i) { return values[i]; });
  order.resize(std::min(count, std::ssize(order)));
  return order;
}

std::string FeatureName(const Map& map, int64_t feature);
absl::StatusOr<int64_t> FindFeature(const Map& map, const std::string& name);
// Over the prototypes.
Scale FeatureScale(const Map& map, int64_t feature);
// At most `count` features, in their own order: those that vary most over the prototypes.
std::vector<int64_t> MostVaried(const Map& map, int64_t count);

// `title`, and then the chosen columns, which must be there.
std::string DistanceTitle(const Map& map, std::string title, std::span<const std::string> columns);

// Each layer's own U-matrix.
struct UMatrices {
  static absl::StatusOr<UMatrices> Of(const Map& map, const UMatrixOptions& options);
  static bool Exist(const Map& map) { return map.ordered && map.grid.rows() * map.grid.cols() > 1; }

  struct Value {
    Point at;
    double distance = 0;
  };
  std::vector<Value> Cells(const Tiling& tiling) const;
  // The units' own cells.
  std::vector<double> OfUnits(const Grid& grid) const;

  std::vector<MatrixOf<double>> layers;
};

}  // namespace som::plot
