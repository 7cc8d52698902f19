#include "core/data/normalization.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <limits>

#include "core/base/mapped.h"
#include "core/data/tiles.h"

namespace som {
namespace {

constexpr float kLargest = std::numeric_limits<float>::max();
constexpr int64_t kSlabValues = 1 << 21;  // For each thread.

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
  const auto normalize = [&](auto raw) {
    // A large table goes slab by slab, so that it and its copy are not both resident.
    const int64_t slab =
        ThreadCount() * RoundUp(CeilDiv(kSlabValues, std::max<int64_t>(1, raw.cols())), kTileRows);
    for (int64_t begin = 0; begin < out.rows(); begin += slab) {
      const auto from = raw.Slice(begin, std::min(out.rows(), begin + slab));
      const MatrixSpan<float> to = out.Slice(begin, begin + from.rows());
      ForEachTile(to.rows(), slots, [&](const ColumnTile& tile) {
        const auto own = normalizations.subspan(tile.first_col, tile.slots.size());
        const int infinities = std::ranges::all_of(own, IsShiftAndScale)
                                   ? ShiftAndScale(from, tile, own, to)
                                   : ApplyChains(from, tile, own, to);
        if (infinities > 0) finite = false;
      });
      if (slab < out.rows()) ReleasePages(from.data(), from.values().size_bytes());
    }
  };
  std::visit(normalize, numbers);
  return finite;
}

}  // namespace som
