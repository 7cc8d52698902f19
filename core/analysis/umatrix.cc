#include "core/analysis/umatrix.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/base/parallel.h"
#include "core/math/median.h"

namespace som {
namespace {

// The map's measure, with every column but the chosen ones masked out.
absl::StatusOr<Measure> MeasureOn(const Map& map, const std::vector<std::string>& chosen) {
  if (chosen.empty()) return map.measure;
  std::vector<Column> columns(map.features.dimension());
  for (size_t j = 0; j < map.features.names.size(); ++j) columns[j].name = map.features.names[j];

  Measure measure{map.measure.metric, std::vector<double>(columns.size())};
  for (const std::string& name : chosen) {
    SOM_ASSIGN_OR_RETURN(const std::vector<int64_t> found, FindColumns(columns, name));
    for (const int64_t j : found) {
      // A column that training masked out still has its say when it is asked for by name.
      const bool weighted = !map.measure.mask.empty() && map.measure.mask[j] > 0;
      measure.mask[j] = weighted ? map.measure.mask[j] : 1;
    }
  }
  return measure;
}

double Summarize(std::span<double> distances, UMatrixMode mode) {
  switch (mode) {
    case UMatrixMode::kMean:
      return std::accumulate(distances.begin(), distances.end(), 0.0) / std::ssize(distances);
    case UMatrixMode::kMin:
      return std::ranges::min(distances);
    case UMatrixMode::kMax:
      return std::ranges::max(distances);
    case UMatrixMode::kMedian:
      break;
  }
  return Median(distances);
}

}  // namespace

absl::StatusOr<MatrixOf<double>> ComputeUMatrix(const Map& map, const UMatrixOptions& options) {
  SOM_RETURN_IF_ERROR(CheckOrdered(map, "a U-matrix"));
  const Grid& grid = map.grid;
  if (grid.units() < 2 || grid.layers() > 1) {
    return Invalid("a U-matrix needs a flat map of at least 2 units, and this one is %s",
                   ToString(grid.spec().size));
  }
  SOM_ASSIGN_OR_RETURN(const Measure measure, MeasureOn(map, options.columns));
  const auto between = [&](Cell a, Cell b) {
    return Distance(measure, map.codebook.row(grid.UnitAt(a)), map.codebook.row(grid.UnitAt(b)));
  };

  MatrixOf<double> cells(2 * grid.rows() - (grid.wraps_rows() ? 0 : 1),
                         2 * grid.cols() - (grid.wraps_cols() ? 0 : 1));
  const auto cell_at = [&](Cell unit, Cell step) -> double& {
    return cells(2 * unit.row + step.row, (2 * unit.col + step.col + cells.cols()) % cells.cols());
  };
  ParallelFor(grid.units(), CeilDiv(1 << 12, map.codebook.cols()), [&](int64_t begin, int64_t end) {
    std::vector<double> distances;
    for (int64_t index = begin; index < end; ++index) {
      const Cell unit = grid.CellOf(index);
      distances.clear();
      for (const Cell step : grid.Steps(unit, Adjacency::kSidesOnly)) {
        const std::optional<Cell> next = grid.Move(unit, step);
        if (!next) continue;
        distances.push_back(between(unit, *next));
        // Of the two units beside a cell, the upper or the left one writes it.
        if (step.row == 1 || step == Cell{0, 1}) cell_at(unit, step) = distances.back();
      }
      cell_at(unit, {}) = Summarize(distances, options.mode);

      const std::optional<Cell> corner = grid.Move(unit, {1, 1});
      if (grid.is_hexa() || !corner) continue;
      const double diagonals =
          between(unit, *corner) + between({unit.row, corner->col}, {corner->row, unit.col});
      cell_at(unit, {1, 1}) = diagonals / (2 * std::numbers::sqrt2);
    }
  });
  return cells;
}

}  // namespace som
