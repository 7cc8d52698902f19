#include "core/search/boxed_rows.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/parallel.h"
#include "core/math/sample.h"
#include "core/search/match.h"
#include "hwy/contrib/sort/vqsort.h"

namespace som {
namespace {

// From the top, a key has a bit for each column that the row lacks, the row's cell on a Z-order
// curve, and the row's number.
constexpr int kRowBits = 19;
constexpr int kCellBits = 36;
constexpr int kGapShift = kRowBits + kCellBits;

constexpr int32_t kMostTreeRows = 8192;
constexpr int32_t kFanOut = 4;

std::vector<float> Weights(const Measure& measure, int64_t features) {
  std::vector<float> weights(features, 1);
  if (measure.mask.empty()) return weights;
  const double most = std::ranges::max(measure.mask);
  std::ranges::transform(measure.mask, weights.begin(), [&](double m) { return m / most; });
  return weights;
}

// Cubic cells over the bulk of the rows. The rest fall into the outermost ones.
class Cells {
 public:
  Cells(MatrixView rows, std::span<const float> weights)
      : features_(rows.cols()), spread_(1 << std::min<int64_t>(10, kCellBits / features_)) {
    const Matrix sample = EvenlySpacedRows(rows, 256);
    float widest = 0;
    for (int64_t j = 0; j < features_; ++j) {
      std::vector<float> values;
      for (int64_t i = 0; i < sample.rows(); ++i) {
        if (!std::isnan(sample(i, j))) values.push_back(sample(i, j));
      }
      if (values.empty()) continue;
      std::ranges::sort(values);
      const float low = values[values.size() / 64];
      const float high = values[values.size() - 1 - values.size() / 64];
      middles_[j] = low / 2 + high / 2;
      widest = std::max(widest, (high - low) * std::sqrt(weights[j]));
    }
    for (int64_t j = 0; j < features_; ++j) {
      scales_[j] = std::sqrt(weights[j]) * spread_.size() / (2 * widest);
    }
    for (size_t cell = 1; cell < spread_.size(); ++cell) {
      spread_[cell] = spread_[cell / 2] << features_ | cell % 2;
    }
  }

  uint64_t KeyOf(const float* row, int64_t number) const {
    const auto last = static_cast<float>(spread_.size() - 1);
    uint64_t key = 0;
    for (int64_t j = features_ - 1; j >= 0; --j) {
      const float place = (row[j] - middles_[j]) * scales_[j] + last / 2;
      key = key << 1 | spread_[static_cast<int>(std::min(last, std::max(0.0F, place)))] |
            uint64_t{std::isnan(row[j])} << kCellBits;
    }
    return key << kRowBits | number;
  }

 private:
  int64_t features_;
  std::vector<uint64_t> spread_;  // A number's bits, `features_` apart.
  std::array<float, kMostBoxFeatures> middles_{};
  std::array<float, kMostBoxFeatures> scales_{};
};

// Where the highest bit that differs among the keys changes.
int32_t Middle(std::span<const uint64_t> keys, int32_t begin, int32_t end) {
  const uint64_t bit = std::bit_floor(keys[begin] ^ keys[end - 1]);
  return std::partition_point(keys.begin() + begin, keys.begin() + end,
                              [&](uint64_t key) { return (key & bit) == 0; }) -
         keys.begin();
}

}  // namespace

int64_t BoxedRows::ChunkRows(int64_t rows) {
  const int64_t chunks = RoundUp(CeilDiv(rows, 1 << kRowBits), ThreadCount());
  return std::max<int64_t>(1 << 16, CeilDiv(rows, std::max<int64_t>(1, chunks)));
}

BoxedRows::BoxedRows(const Measure& measure, MatrixView rows)
    : source_(rows),
      columns_(Matrix::Uninitialized(rows.cols(), size() + kRowsAhead)),
      rows_(size() + kRowsAhead),
      winners_(size() + kRowsAhead, kNoUnit) {
  const std::vector<float> weights = Weights(measure, rows.cols());
  const Cells cells(rows, weights);
  Buffer<uint64_t> keys(size());
  for (int64_t i = 0; i < size(); ++i) keys[i] = cells.KeyOf(&rows(i, 0), i);
  hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
  std::ranges::transform(keys, rows_.begin(), [](uint64_t key) { return key % (1 << kRowBits); });
  for (int64_t j = 0; j < rows.cols(); ++j)
    std::ranges::fill(columns_.row(j).last(kRowsAhead), 0.0F);
  Plant(keys, 0, size());
  for (std::vector<Box>& tree : trees_) Enclose(weights, tree);
}

void BoxedRows::Plant(std::span<const uint64_t> keys, int32_t begin, int32_t end) {
  if (end - begin <= kMostTreeRows && (keys[begin] ^ keys[end - 1]) >> kGapShift == 0) {
    return Grow(keys, {.end = kFanOut * kMostTreeRows, .depth = -1}, begin, end,
                trees_.emplace_back());
  }
  const int32_t middle = Middle(keys, begin, end);
  Plant(keys, begin, middle);
  Plant(keys, middle, end);
}

// Halves the rows again and again, and makes a box whenever they have become enough fewer.
void BoxedRows::Grow(std::span<const uint64_t> keys, Box parent, int32_t begin, int32_t end,
                     std::vector<Box>& tree) const {
  const int32_t count = end - begin;
  const bool leaf = count <= kMostLeafRows;
  if (leaf || (count * kFanOut <= parent.end - parent.begin &&
               (count > 2 * kMostLeafRows || parent.depth < 0))) {
    parent = tree.emplace_back(Box{begin, end, parent.depth + 1, leaf});
  }
  if (leaf) return;
  const int32_t middle = Middle(keys, begin, end);
  Grow(keys, parent, begin, middle, tree);
  Grow(keys, parent, middle, end, tree);
}

// Fills the columns and the boxes.
void BoxedRows::Enclose(std::span<const float> weights, std::span<Box> tree) {
  const Box& root = tree.front();
  const int64_t features = source_.cols();
  for (int32_t position = root.begin; position < root.end; ++position) {
    __builtin_prefetch(&source_(rows_[std::min<int64_t>(position + 32, size() - 1)], 0));
    const float* row = &source_(rows_[position], 0);
    for (int64_t j = 0; j < features; ++j) columns_(j, position) = row[j];
  }
  const std::span<const float> example = source_.row(rows_[root.begin]);
  const bool empty = std::ranges::all_of(example, [](float x) { return std::isnan(x); });
  for (Box& box : tree) {
    box.empty = empty;
    for (int64_t j = 0; j < features; ++j) {
      if (std::isnan(example[j])) continue;
      const float* values = column(j);
      float low = values[box.begin];
      float high = low;
#pragma omp simd reduction(min : low) reduction(max : high)
      for (int32_t i = box.begin; i < box.end; ++i) {
        low = std::min(low, values[i]);
        high = std::max(high, values[i]);
      }
      box.center[j] = low / 2 + high / 2;
      box.half_width[j] = std::max(high - box.center[j], box.center[j] - low);
      box.weight[j] = weights[j];
    }
  }
}

}  // namespace som
