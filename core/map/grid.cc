#include "core/map/grid.h"

#include <algorithm>
#include <cmath>

#include "core/base/limits.h"

namespace som {
namespace {

int64_t Gap(int64_t delta, int64_t period, bool wraps) {
  delta = std::abs(delta);
  return wraps ? std::min(delta, period - delta) : delta;
}

double Square(int64_t value) { return static_cast<double>(value * value); }

// `half_steps` is the horizontal gap in half steps, which keeps the arithmetic whole.
double HexaSquaredDistance(int64_t half_steps, int64_t rows, GridMetric metric) {
  if (metric == GridMetric::kEuclidean) return (Square(half_steps) + 3 * Square(rows)) / 4;
  return Square(rows + std::max<int64_t>(0, half_steps - rows) / 2);
}

double RectSquaredDistance(int64_t x, int64_t y, int64_t z, GridMetric metric) {
  if (metric == GridMetric::kEuclidean) return Square(x) + Square(y) + Square(z);
  return Square(metric == GridMetric::kManhattan ? x + y + z : std::max({x, y, z}));
}

}  // namespace

absl::StatusOr<Grid> Grid::Create(const GridSpec& spec) {
  const auto [rows, cols, layers] = spec.size;
  const std::string size = ToString(spec.size);
  if (rows < 1 || cols < 1 || layers < 1) {
    return Invalid("--size %s is impossible: each side needs at least 1 unit", size);
  }
  if (static_cast<double>(rows) * cols * layers > kMaxUnits) {
    return Invalid("--size %s is past the limit of %d units", size, kMaxUnits);
  }
  if (spec.lattice == Lattice::kHexa && layers > 1) {
    return Invalid("--size %s has layers, which a hexa grid cannot have; use --lattice rect", size);
  }
  if (spec.lattice == Lattice::kHexa && spec.shape == Shape::kToroid && rows % 2 != 0) {
    return Invalid(
        "a hexa toroid needs an even number of rows to interlock at the seam; "
        "use --size %dx%d or --lattice rect",
        rows + 1, cols);
  }
  Grid grid;
  grid.spec_ = spec;
  return grid;
}

std::array<double, 3> Grid::Position(int32_t unit) const {
  const Cell cell = CellOf(unit);
  if (is_hexa()) return {cell.col + 0.5 * (cell.row % 2), cell.row * std::sqrt(0.75), 0.0};
  return {1.0 * cell.col, 1.0 * cell.row, 1.0 * cell.layer};
}

double Grid::SquaredDistance(Cell a, Cell b, GridMetric metric) const {
  const int64_t y = Gap(a.row - b.row, rows(), wraps_rows());
  if (is_hexa()) {
    const int64_t half_steps = 2 * (a.col - b.col) + a.row % 2 - b.row % 2;
    return HexaSquaredDistance(Gap(half_steps, 2 * cols(), wraps_cols()), y, metric);
  }
  return RectSquaredDistance(Gap(a.col - b.col, cols(), wraps_cols()), y,
                             std::abs(a.layer - b.layer), metric);
}

std::vector<Cell> Grid::Steps(Cell cell, Adjacency adjacency) const {
  if (is_hexa()) {
    const int32_t lean = cell.row % 2 == 0 ? -1 : 1;
    return {{0, -1}, {0, 1}, {-1, 0}, {-1, lean}, {1, 0}, {1, lean}};
  }
  std::vector<Cell> steps;
  for (const int32_t layer : {-1, 0, 1}) {
    for (const int32_t col : {-1, 0, 1}) {
      for (const int32_t row : {-1, 0, 1}) {
        const int axes = std::abs(row) + std::abs(col) + std::abs(layer);
        if (axes == 1 || (axes > 1 && adjacency == Adjacency::kWithDiagonals)) {
          steps.push_back({row, col, layer});
        }
      }
    }
  }
  return steps;
}

std::optional<Cell> Grid::Move(Cell cell, Cell step) const {
  const auto advance = [](int32_t& place, int32_t by, int32_t side, bool wraps) {
    place = wraps ? (place + by + side) % side : place + by;
    return 0 <= place && place < side;
  };
  const bool inside = advance(cell.row, step.row, rows(), wraps_rows()) &&
                      advance(cell.col, step.col, cols(), wraps_cols()) &&
                      advance(cell.layer, step.layer, layers(), false);
  return inside ? std::optional(cell) : std::nullopt;
}

bool Grid::Touch(Cell a, Cell b, Adjacency adjacency) const {
  const GridMetric metric =
      adjacency == Adjacency::kWithDiagonals ? GridMetric::kChebyshev : GridMetric::kManhattan;
  return SquaredDistance(a, b, metric) == 1;
}

std::vector<int32_t> Grid::Neighbors(int32_t unit, Adjacency adjacency) const {
  const Cell cell = CellOf(unit);
  std::vector<int32_t> neighbors;
  for (const Cell step : Steps(cell, adjacency)) {
    const std::optional<Cell> next = Move(cell, step);
    if (next && *next != cell) neighbors.push_back(UnitAt(*next));
  }
  std::sort(neighbors.begin(), neighbors.end());
  neighbors.erase(std::unique(neighbors.begin(), neighbors.end()), neighbors.end());
  return neighbors;
}

std::string ToString(const GridSize& size) {
  std::string text = absl::StrFormat("%dx%d", size.rows, size.cols);
  if (size.layers != 1) absl::StrAppendFormat(&text, "x%d", size.layers);
  return text;
}

}  // namespace som
