// Rows side by side in the lanes of a vector, compiled once for each SIMD target.
#if defined(SOM_SEARCH_GROUP_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_SEARCH_GROUP_INL_H_
#undef SOM_SEARCH_GROUP_INL_H_
#else
#define SOM_SEARCH_GROUP_INL_H_
#endif

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "core/search/lanes-inl.h"
#include "core/search/row_panels.h"
#include "core/search/tile_tree.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// Above every true score of a bounded row, and far enough below kNoScore.
inline constexpr float kNoLimit = 1e35F;

// A stretch from which nothing follows.
inline constexpr float kEndlessStretch = 100;

// The rows that are searched together: a vector's worth of positions.
class Group {
 public:
  Group(const TileTree& tree, RowPanels& panels) : tree_(tree), panels_(panels) {}

  HWY_INLINE void Load(int64_t first) {
    first_ = first;
    record_ = panels_.record(first);
    // These streams are too slow for the processor to follow by itself.
    const int64_t next = std::min(first + 2 * kPanel, panels_.size() - 1) / kPanel * kPanel;
    PrefetchBytes(panels_.record(next),
                  std::min<int64_t>(tree_.frame().record_size(), 40) * sizeof(float) * kPanel);
    hwy::Prefetch(&panels_.rows()[next]);
    hwy::Prefetch(&panels_.slots()[next]);
    const int64_t size = std::min<int64_t>(kLanes, panels_.size() - first);
    scored_.Set(hn::IfThenElseZero(hn::FirstN(FloatTag(), size), Splat(1)));
    shortfalls_.Set(Splat(0));
    stretches_.Set(Splat(tree_.stretch()));
    if (!panels_.gaps().none()) LoadGaps();
  }

  int32_t row(int lane) const { return panels_.rows()[first_ + lane]; }
  std::span<const float> values(int lane) const { return panels_.source().row(row(lane)); }
  int32_t* slots() const { return &panels_.slots()[first_]; }
  HWY_INLINE Floats word(int64_t i) const { return hn::Load(FloatTag(), record_ + i * kPanel); }
  HWY_INLINE Floats scales() const { return word(tree_.frame().words()); }
  HWY_INLINE Floats bases() const { return word(tree_.frame().words() + 1); }

  // The lanes that hold a row of their own, with some value and a bounded length.
  HWY_INLINE LaneMask scored() const { return scored_.Get() > Splat(0); }
  bool scored(int lane) const { return scored_.values[lane] > 0; }

  // A unit's true score lies between its score in the frame less the shortfall, and that score
  // times the stretch. They are 0 and 1 but for the cosine of vectors that are not of length 1.
  HWY_INLINE Floats shortfalls() const { return shortfalls_.Get(); }
  HWY_INLINE Floats stretches() const { return stretches_.Get(); }

  // The columns that the rows lack, kLanes at a time. A row with fewer names one past the last.
  std::span<const int32_t> gap_columns() const { return gap_columns_; }

 private:
  HWY_NOINLINE void LoadGaps() {
    const Frame& frame = tree_.frame();
    gap_columns_.clear();
    const std::span<const int32_t> later = panels_.rows().subspan(first_ + kLanes);
    for (size_t i = 0; i < std::min<size_t>(2 * kLanes, later.size()); ++i) {
      i < kLanes ? panels_.gaps().PrefetchColumns(later[i])
                 : panels_.gaps().PrefetchCount(later[i]);
    }
    for (int lane = 0; lane < kLanes; ++lane) {
      const int32_t count = panels_.gaps().count(row(lane));
      if (count == kUnbounded || count == frame.features()) scored_.values[lane] = 0;
      if (count == 0 || !scored(lane) || !frame.squared()) continue;
      const std::span<const int32_t> columns = panels_.gaps().columns(row(lane));
      if (std::ssize(gap_columns_) < count * kLanes) {
        gap_columns_.resize(count * kLanes, frame.features());
      }
      for (int32_t i = 0; i < count; ++i) gap_columns_[i * kLanes + lane] = columns[i];
      if (frame.measure().metric != Metric::kCosine) continue;

      // On the known columns a unit has some length l <= 1, and the true score is
      // (score - (1 - l)^2) / l.
      const std::vector<float>& shares = tree_.gap_tables().largest_share;
      double lost = 0;
      for (const int32_t column : columns) lost += shares[column];
      const double shortest = std::sqrt(std::max(0.0, 1 - lost)) * (1 - 1e-6);
      shortfalls_.values[lane] = (1 - shortest) * (1 - shortest) * 1.001;
      stretches_.values[lane] *= 1 / std::max<double>(shortest, 0.5 / kEndlessStretch);
    }
  }

  const TileTree& tree_;
  RowPanels& panels_;
  int64_t first_ = 0;
  const float* record_ = nullptr;
  Lanes scored_{};
  Lanes shortfalls_{};
  Lanes stretches_{};
  std::vector<int32_t> gap_columns_;
};

// Fetches the next group's rows a little at a time, while the kernels work on this one. Memory
// delivers about a line in 12 cycles, and asking faster only makes the processor wait.
class Lookahead {
 public:
  HWY_INLINE void Start(MatrixView source, std::span<const int32_t> rows) {
    source_ = source;
    rows_ = rows;
    column_ = 0;
  }

  HWY_INLINE void Fetch(int64_t lines) {
    for (; lines > 0 && !rows_.empty(); --lines) {
      const int64_t last = source_.cols() - 1;
      hwy::Prefetch(&source_(rows_[0], std::min(column_, last)));
      column_ += 16;
      if (column_ < last + 16) continue;
      column_ = 0;
      rows_ = rows_.subspan(1);
    }
  }

 private:
  MatrixView source_;
  std::span<const int32_t> rows_;
  int64_t column_ = 0;
};

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
