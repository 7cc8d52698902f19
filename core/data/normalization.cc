#include "core/data/normalization.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <limits>

#include "core/data/tiles.h"

namespace som {
namespace {

constexpr float kLargest = std::numeric_limits<float>::max();

bool IsShiftAndScale(const Normalization& steps) {
  return steps.empty() || (steps.size() == 1 && (steps[0].method == NormalizeMethod::kVar ||
                                                 steps[0].method == NormalizeMethod::kRange));
}

// The usual columns, in one loop along the rows. Both of these return the number of infinities.
template <typename T>
int ShiftAndScale(MatrixSpan<const T> numbers, const ColumnTile& tile,
                  std::span<const Normalization> normalizations, MatrixSpan<float> out) {
  const int64_t width = std::ssize(tile.slots);
  std::array<double, kTileCols> shifts;
  std::array<double, kTileCols> scales;
  for (int64_t j = 0; j < width; ++j) {
    const Normalization& steps = normalizations[j];
    shifts[j] = steps.empty() ? 0 : steps[0].parameters[0];
    scales[j] = steps.empty() ? 1 : steps[0].parameters[1];
  }
  int infinities = 0;
  ForEachRow(numbers, tile, [&](int64_t row, const T* values) {
    float* result = &out(row, tile.first_col);
    for (int64_t j = 0; j < width; ++j) {
      result[j] = static_cast<float>((values[j] - shifts[j]) / scales[j]);
    }
    for (int64_t j = 0; j < width; ++j) infinities += std::abs(result[j]) > kLargest;
  });
  return infinities;
}

template <typename T>
int ApplyChains(MatrixSpan<const T> numbers, const ColumnTile& tile,
                std::span<const Normalization> normalizations, MatrixSpan<float> out) {
  int infinities = 0;
  ForEachColumnRun(numbers, tile, [&](int64_t j, int64_t row, std::span<double> values) {
    Normalize(normalizations[j], values);
    for (const double value : values) {
      const float result = out(row++, tile.first_col + j) = static_cast<float>(value);
      infinities += std::abs(result) > kLargest;
    }
  });
  return infinities;
}

}  // namespace

bool NormalizeColumns(const Numbers& numbers, std::span<const int64_t> slots,
                      std::span<const Normalization> normalizations, MatrixSpan<float> out) {
  std::atomic<bool> finite = true;
  ForEachTile(out.rows(), slots, [&](const ColumnTile& tile) {
    const auto own = normalizations.subspan(tile.first_col, tile.slots.size());
    const auto normalize = [&](auto matrix) {
      return std::ranges::all_of(own, IsShiftAndScale) ? ShiftAndScale(matrix, tile, own, out)
                                                       : ApplyChains(matrix, tile, own, out);
    };
    if (std::visit(normalize, numbers) > 0) finite = false;
  });
  return finite;
}

}  // namespace som
