#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/analysis/umatrix.h"
#include "core/plot/scale.h"
#include "core/plot/tiling.h"

// The numbers that colour a map.
namespace som::plot {

std::string FeatureName(const Map& map, int64_t feature);
// The same beside its values, where it must say if they are not in original units.
std::string ValueName(const Map& map, int64_t feature);
absl::StatusOr<int64_t> FindFeature(const Map& map, const std::string& name);
// What FindFeature finds it by.
std::string FeatureKey(const Map& map, int64_t feature);
// `names` with the features that each pattern, such as `FL*-A`, stands for. The rest stay as they
// are. Stops once there are more than kMaxPanels.
std::vector<std::string> WithoutPatterns(const Map& map, std::span<const std::string> names);
// Over the prototypes.
Scale FeatureScale(const Map& map, int64_t feature);
// At most `count` features: of each of so many equal stretches of them, the one that varies most
// over the prototypes. In a spectrum or an image, the most varied of all would be near copies.
std::vector<int64_t> MostVaried(const Map& map, int64_t count);

// Over the distances, but short of the top 2% where those would leave the rest in one colour.
Scale DistanceScale(std::vector<double> distances);
// `title`, and then the chosen columns, which must be there.
std::string DistanceTitle(const Map& map, std::string title, std::span<const std::string> columns);

// Each layer's own U-matrix.
struct UMatrices {
  static absl::StatusOr<UMatrices> Of(const Map& map, const UMatrixOptions& options);
  static bool Exist(const Map& map) { return map.ordered && map.grid.rows() * map.grid.cols() > 1; }

  struct AllCells {
    std::vector<Point> centers;
    std::vector<double> distances;
  };
  AllCells Cells(const Tiling& tiling) const;
  // The units' own cells.
  std::vector<double> OfUnits(const Grid& grid) const;

  std::vector<MatrixOf<double>> layers;
};

}  // namespace som::plot
