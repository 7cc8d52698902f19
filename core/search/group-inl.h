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

#include "core/search/lengths-inl.h"
#include "core/search/tree_search.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

using IntTag = hn::RebindToSigned<FloatTag>;
using Ints = hn::Vec<IntTag>;
using LaneMask = hn::Mask<FloatTag>;

inline constexpr int kLanes = hn::MaxLanes(FloatTag());

// Above every true score of a bounded row, and far enough below kNoScore.
inline constexpr float kNoLimit = 1e35F;

// A stretch from which nothing follows.
inline constexpr float kEndlessStretch = 100;

HWY_INLINE Floats Splat(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE bool Any(LaneMask lanes) { return !hn::AllFalse(FloatTag(), lanes); }

// A vector in memory, with a value for each row of a group.
struct alignas(4 * kLanes) Lanes {
  HWY_INLINE Floats Get() const { return hn::Load(FloatTag(), values); }
  HWY_INLINE void Set(Floats vector) { hn::Store(vector, FloatTag(), values); }

  float values[kLanes];
};

// Calls put(j, the j-th values of all get(i)), for j below kLanes.
template <class Get, class Put>
HWY_INLINE void Transpose(Get get, Put put) {
  Floats vectors[kLanes];
  SOM_UNROLL for (int i = 0; i < kLanes; ++i) vectors[i] = get(i);
#if HWY_TARGET != HWY_SCALAR
  SOM_UNROLL for (int round = 1; round < kLanes; round *= 2) {
    Floats next[kLanes];
    SOM_UNROLL for (int i = 0; i < kLanes / 2; ++i) {
      next[i] = hn::ConcatEven(FloatTag(), vectors[2 * i + 1], vectors[2 * i]);
      next[i + kLanes / 2] = hn::ConcatOdd(FloatTag(), vectors[2 * i + 1], vectors[2 * i]);
    }
    SOM_UNROLL for (int i = 0; i < kLanes; ++i) vectors[i] = next[i];
  }
#endif
  SOM_UNROLL for (int j = 0; j < kLanes; ++j) put(j, vectors[j]);
}

// The rows that are searched together. Lanes beyond the picks repeat the last one.
class Group {
 public:
  Group(const TileTree& tree, const Query& query)
      : tree_(tree), query_(query), words_(RoundUp(tree.frame().words(), kLanes)) {}

  HWY_INLINE void Load(std::span<const Pick> picks) {
    const EncodedVectors& encoded = query_.encoded;
    const uint32_t* words[kLanes];
    int32_t any_gaps = 0;
    SOM_UNROLL for (size_t lane = 0; lane < kLanes; ++lane) {
      const int32_t row = rows_[lane] = picks[std::min(lane, picks.size() - 1)].row;
      const VectorInfo& info = encoded.info[row];
      words[lane] = &encoded.words(row, 0);
      scales_.values[lane] = info.scale;
      bases_.values[lane] = info.base;
      any_gaps |= info.gaps;
    }
    for (size_t j = 0; j < words_.size(); j += kLanes) {
      const auto get = [&](int lane) HWY_ATTR {
        return hn::BitCast(FloatTag(),
                           hn::LoadU(hn::RebindToUnsigned<FloatTag>(), words[lane] + j));
      };
      Transpose(get, [out = &words_[j]](int i, Floats word) HWY_ATTR { out[i].Set(word); });
    }
    scored_.Set(hn::IfThenElseZero(hn::FirstN(FloatTag(), picks.size()), Splat(1)));
    shortfalls_.Set(Splat(0));
    stretches_.Set(Splat(tree_.stretch()));
    gap_columns_.clear();
    if (any_gaps != 0) LoadGaps();
  }

  int32_t row(int lane) const { return rows_[lane]; }
  const Lanes* words() const { return words_.data(); }
  HWY_INLINE Floats scales() const { return scales_.Get(); }
  HWY_INLINE Floats bases() const { return bases_.Get(); }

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
    for (int lane = 0; lane < kLanes; ++lane) {
      const int32_t count = query_.encoded.info[rows_[lane]].gaps;
      if (count == VectorInfo::kUnbounded || count == frame.features()) scored_.values[lane] = 0;
      if (count == 0 || !scored(lane) || !frame.squared()) continue;
      const std::span<const int32_t> columns = query_.encoded.Gaps(rows_[lane]);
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
  const Query& query_;
  int32_t rows_[kLanes]{};
  Buffer<Lanes> words_;
  Lanes scales_{};
  Lanes bases_{};
  Lanes scored_{};
  Lanes shortfalls_{};
  Lanes stretches_{};
  std::vector<int32_t> gap_columns_;
};

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
