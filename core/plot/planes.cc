#include "core/plot/planes.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/analysis/shown_values.h"

namespace som::plot {
namespace {

std::vector<Column> ColumnsOf(const Map& map) {
  std::vector<Column> columns(map.features.dimension());
  for (size_t j = 0; j < map.features.names.size(); ++j) columns[j].name = map.features.names[j];
  return columns;
}

}  // namespace

std::string FeatureName(const Map& map, int64_t feature) {
  return map.features.names.empty() ? absl::StrCat("column ", feature + 1)
                                    : map.features.names[feature];
}

std::string ValueName(const Map& map, int64_t feature) {
  return FeatureName(map, feature) + (HoldsDirections(map) ? " (direction)" : "");
}

absl::StatusOr<int64_t> FindFeature(const Map& map, const std::string& name) {
  return FindColumn(ColumnsOf(map), name);
}

std::string FeatureKey(const Map& map, int64_t feature) {
  return map.features.names.empty() ? std::to_string(feature + 1) : map.features.names[feature];
}

std::vector<std::string> WithoutPatterns(const Map& map, std::span<const std::string> names) {
  const std::vector<Column> columns = ColumnsOf(map);
  std::vector<std::string> plain;
  for (const std::string& name : names) {
    const absl::StatusOr<std::vector<int64_t>> found = FindColumns(columns, name);
    if (!found.ok()) plain.push_back(name);
    for (const int64_t feature : found.value_or(std::vector<int64_t>()))
      plain.push_back(FeatureKey(map, feature));
    if (std::ssize(plain) > kMaxPanels) break;
  }
  return plain;
}

Scale FeatureScale(const Map& map, int64_t feature) {
  Scale scale{.normalization = ShownThrough(map, feature)};
  for (int32_t unit = 0; unit < map.grid.units(); ++unit)
    scale.Include(map.codebook(unit, feature));
  return scale;
}

std::vector<int64_t> MostVaried(const Map& map, int64_t count) {
  const Matrix& codebook = map.codebook;
  std::vector<double> sums(codebook.cols());
  std::vector<double> spreads(codebook.cols());
  for (int64_t unit = 0; unit < codebook.rows(); ++unit) {
    for (int64_t j = 0; j < codebook.cols(); ++j) {
      const double offset = 1.0 * codebook(unit, j) - codebook(0, j);
      sums[j] += offset;
      spreads[j] += offset * offset;
    }
  }
  for (size_t j = 0; j < sums.size(); ++j) spreads[j] -= sums[j] * sums[j] / codebook.rows();
  std::vector<int64_t> chosen(std::min(count, codebook.cols()));
  const auto start = [&](size_t i) { return spreads.begin() + i * spreads.size() / chosen.size(); };
  for (size_t i = 0; i < chosen.size(); ++i) {
    chosen[i] = std::max_element(start(i), start(i + 1)) - spreads.begin();
  }
  return chosen;
}

Scale DistanceScale(std::vector<double> distances) {
  Scale scale;
  for (const double distance : distances) scale.Include(distance);
  const auto high = distances.end() - 1 - std::ssize(distances) / 50;
  std::nth_element(distances.begin(), high, distances.end());
  scale.clipped = *high > scale.least && scale.ShareOf(*high) < 0.4;
  if (scale.clipped) scale.most = *high;
  return scale;
}

std::string DistanceTitle(const Map& map, std::string title, std::span<const std::string> columns) {
  for (size_t i = 0; i < columns.size(); ++i) {
    absl::StrAppend(&title, i == 0 ? ": " : ", ", FeatureName(map, *FindFeature(map, columns[i])));
  }
  return title;
}

absl::StatusOr<UMatrices> UMatrices::Of(const Map& map, const UMatrixOptions& options) {
  UMatrices all;
  if (map.grid.layers() == 1 || !map.ordered) {
    SOM_ASSIGN_OR_RETURN(all.layers.emplace_back(), ComputeUMatrix(map, options));
    return all;
  }
  GridSpec flat = map.grid.spec();
  flat.size.layers = 1;
  Map slice{.features = map.features, .measure = map.measure};
  SOM_ASSIGN_OR_RETURN(slice.grid, Grid::Create(flat));
  for (int64_t first = 0; first < map.grid.units(); first += slice.grid.units()) {
    slice.codebook = Matrix::CopyOf(map.codebook.view().Slice(first, first + slice.grid.units()));
    SOM_ASSIGN_OR_RETURN(all.layers.emplace_back(), ComputeUMatrix(slice, options));
  }
  return all;
}

UMatrices::AllCells UMatrices::Cells(const Tiling& tiling) const {
  AllCells cells;
  for (size_t layer = 0; layer < layers.size(); ++layer) {
    const MatrixOf<double>& matrix = layers[layer];
    for (int64_t row = 0; row < matrix.rows(); ++row) {
      for (int64_t col = 0; col < matrix.cols(); ++col) {
        // A chain that wraps sideways has a seam with itself, which is left out.
        const bool sideways = matrix.rows() <= 2 ? row > 0 : col > 0;
        if (tiling.is_chain() && sideways) continue;
        cells.centers.push_back(tiling.UMatrixCenter(row, col, layer));
        cells.distances.push_back(matrix(row, col));
      }
    }
  }
  return cells;
}

std::vector<double> UMatrices::OfUnits(const Grid& grid) const {
  std::vector<double> distances(grid.units());
  for (int32_t unit = 0; unit < grid.units(); ++unit) {
    const Cell cell = grid.CellOf(unit);
    distances[unit] = layers[cell.layer](int64_t{2} * cell.row, int64_t{2} * cell.col);
  }
  return distances;
}

}  // namespace som::plot
