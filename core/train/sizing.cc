#include "core/train/sizing.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"

namespace som {

int64_t ToolboxUnits(int64_t rows, MapScale scale) {
  const double wanted = std::ceil(5 * std::sqrt(rows));
  const double side = std::round(std::sqrt(wanted));
  const auto units = static_cast<int64_t>(side * std::round(wanted / side));
  if (scale == MapScale::kSmall) return std::max<int64_t>(9, CeilDiv(units, 4));
  return scale == MapScale::kBig ? 4 * units : units;
}

int64_t DefaultUnits(int64_t rows, MapScale scale) {
  constexpr int64_t kRowsForTenThousandUnits = 4'000'000;
  return ToolboxUnits(std::min(rows, kRowsForTenThousandUnits), scale);
}

GridSize SidesFor(int64_t units, std::span<const double> variances, Lattice lattice, Shape shape) {
  const auto count = static_cast<double>(units);
  GridSize size{.rows = 1, .cols = static_cast<int32_t>(units)};
  if (variances.size() == 1) return size;

  const bool degenerate = variances[0] == 0 || variances[1] * count < variances[0];
  const double ratio = degenerate ? 1 : std::sqrt(variances[0] / variances[1]);
  const double row_height = lattice == Lattice::kHexa ? std::sqrt(0.75) : 1;
  size.cols = std::clamp(std::round(std::sqrt(count / ratio * row_height)), 1.0, count);
  size.rows = std::lround(count / size.cols);
  if (size.rows == 1 || size.cols == 1) size = {.rows = 1, .cols = size.rows * size.cols};
  if (lattice == Lattice::kHexa && shape == Shape::kToroid) size.rows += size.rows % 2;
  return size;
}

}  // namespace som
