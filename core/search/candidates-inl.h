// The units that may still win in a box of rows, compiled once for each SIMD target.
#if defined(SOM_SEARCH_CANDIDATES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_SEARCH_CANDIDATES_INL_H_
#undef SOM_SEARCH_CANDIDATES_INL_H_
#else
#define SOM_SEARCH_CANDIDATES_INL_H_
#endif

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>

#include "core/base/parallel.h"
#include "core/search/boxed_rows.h"
#include "core/search/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// A unit for each row of a leaf, and room for one more vector.
using LeafUnits = int32_t[kMostLeafRows + 16];

// All scores here are float32 sums of squared differences, whose error goes with their own size.
class Candidates {
 public:
  Candidates() = default;

  explicit Candidates(MatrixView codebook) {
    Reserve(codebook.cols(), codebook.rows());
    count_ = codebook.rows();
    std::iota(units_.begin(), units_.end(), 0);
    for (int64_t unit = 0; unit < count_; ++unit) {
      for (int64_t j = 0; j < codebook.cols(); ++j) {
        tame_ &= std::abs(columns_(j, unit) = codebook(unit, j)) < kLargest;
      }
    }
  }

  std::span<const int32_t> units() const { return std::span(units_).first(count_); }

  // Takes those of `from` that are not, everywhere in the box, further than each of the K units
  // that are nearest to its centre.
  template <int K>
  HWY_INLINE void KeepFrom(const Candidates& from, const Box& box, Buffer<float>& scores) {
    const FloatTag tag;
    const int64_t features = from.columns_.rows();
    const int64_t count = from.count_;
    Reserve(features, count);
    if (std::ssize(scores) < count + kLanes) scores.resize(count + kLanes);
    tame_ = from.tame_;
    float corner = 0;
    for (int64_t j = 0; j < features; ++j) {
      tame_ &= std::abs(box.center[j]) + box.half_width[j] < kLargest;
      corner += box.half_width[j] * box.weight[j] * box.half_width[j];
    }

    Lowest<K> lowest;
    for (int64_t at = 0; at < count; at += kLanes) {
      Floats score = Splat(0);
      for (int64_t j = 0; j < features; ++j) {
        const Floats gap = from.Load(j, at) - Splat(box.center[j]);
        score = hn::MulAdd(gap * Splat(box.weight[j]), gap, score);
      }
      hn::Store(score, tag, &scores[at]);
      lowest.Offer(hn::IfThenElse(Within(at, count), score, Splat(INFINITY)),
                   hn::Iota(IntTag(), at));
    }
    int64_t rivals[K];
    for (int64_t& rival : rivals) rival = lowest.TakeFromAllLanes();

    int64_t kept = 0;
    for (int64_t at = 0; at < count; at += kLanes) {
      const Floats score = hn::Load(tag, &scores[at]);
      LaneMask beaten = hn::FirstN(tag, tame_ ? kLanes : 0);
      for (const int64_t rival : rivals) {
        Floats swing = Splat(0);  // Half of what the difference of the scores can lose.
        for (int64_t j = 0; j < features; ++j) {
          swing = hn::MulAdd(hn::Abs(from.Load(j, at) - Splat(from.columns_(j, rival))),
                             Splat(box.weight[j] * box.half_width[j]), swing);
        }
        const Floats bar = Splat(scores[rival] * (1 + kError) + corner * kError + kFloor);
        beaten = hn::And(beaten, score * Splat(1 - kError) > hn::MulAdd(swing, Splat(2), bar));
      }
      const LaneMask keep = hn::AndNot(beaten, Within(at, count));
      for (int64_t j = 0; j < features; ++j) {
        hn::StoreU(hn::Compress(from.Load(j, at), keep), tag, &columns_(j, kept));
      }
      hn::StoreU(hn::Compress(hn::Load(IntTag(), &from.units_[at]), hn::RebindMask(IntTag(), keep)),
                 IntTag(), &units_[kept]);
      kept += hn::CountTrue(tag, keep);
    }
    count_ = kept;
  }

  // Writes the K nearest units of each of the box's rows in any order, or -1 where it is too close
  // to call.
  template <int K>
  HWY_INLINE void FindNearest(const Box& box, const BoxedRows& rows, LeafUnits* out) const {
    if (count_ == K && !box.empty) {
      for (int i = 0; i < K; ++i) std::fill_n(out[i], kMostLeafRows, units_[i]);
      return;
    }
    int used[kMostBoxFeatures] = {};  // The columns that count, so that no gap is read.
    int features = 0;
    for (int j = 0; j < columns_.rows(); ++j) {
      used[features] = j;
      features += box.weight[j] > 0;
    }
    Compare<K, kMostBoxFeatures>(box, rows, std::span(used, features), out);
  }

 private:
  // A score is off by at most 10 roundings of 2^-24, and a swing by as many of the three terms
  // that bound it: the two units' scores, and that of the box's corner.
  static constexpr float kError = 8e-6F;
  static constexpr float kFloor = 1e-35F;   // For underflow.
  static constexpr float kLargest = 1e18F;  // Past this a score may overflow.

  // In each lane, the N lowest scores that it was offered, in order.
  template <int N>
  struct Lowest {
    HWY_INLINE Lowest() {
      SOM_UNROLL for (int i = 0; i < N; ++i) {
        scores[i] = Splat(INFINITY);
        owners[i] = hn::Zero(IntTag());
      }
    }

    HWY_INLINE void Offer(Floats score, Ints owner) {
      SOM_UNROLL for (int i = 0; i < N; ++i) {
        const auto lower = hn::RebindMask(IntTag(), score < scores[i]);
        const Ints displaced = hn::IfThenElse(lower, owners[i], owner);
        owners[i] = hn::IfThenElse(lower, owner, owners[i]);
        owner = displaced;
        const Floats higher = hn::Max(score, scores[i]);
        scores[i] = hn::Min(score, scores[i]);
        score = higher;
      }
    }

    // Removes the lowest of all, and returns its owner.
    HWY_INLINE int32_t TakeFromAllLanes() {
      const FloatTag tag;
      const int lane =
          std::countr_zero(MaskBits(scores[0] == hn::MinOfLanes(tag, scores[0]))) % kLanes;
      HWY_ALIGN int32_t lane_owners[kLanes];
      hn::Store(owners[0], IntTag(), lane_owners);
      const auto taken = hn::Iota(IntTag(), 0) == hn::Set(IntTag(), lane);
      for (int i = 0; i + 1 < N; ++i) {
        scores[i] = hn::IfThenElse(hn::RebindMask(tag, taken), scores[i + 1], scores[i]);
        owners[i] = hn::IfThenElse(taken, owners[i + 1], owners[i]);
      }
      return lane_owners[lane];
    }

    Floats scores[N];
    Ints owners[N];
  };

  template <int K, int kFeatures>
  HWY_INLINE void Compare(const Box& box, const BoxedRows& rows, std::span<const int> used,
                          LeafUnits* out) const {
    if constexpr (kFeatures > 0) {
      if (used.size() < kFeatures) return Compare<K, kFeatures - 1>(box, rows, used, out);
    }
    std::array<const float*, kFeatures> units;
    Floats weights[kFeatures + 1];
    SOM_UNROLL for (int j = 0; j < kFeatures; ++j) {
      units[j] = &columns_(used[j], 0);
      weights[j] = Splat(box.weight[used[j]]);
    }
    const Floats floor = Splat(tame_ && kFeatures > 0 ? kFloor : INFINITY);
    for (int32_t at = 0; at < box.end - box.begin; at += kLanes) {
      Floats values[kFeatures + 1];
      SOM_UNROLL for (int j = 0; j < kFeatures; ++j) {
        const float* column = rows.column(used[j]) + box.begin + at;
        values[j] = hn::LoadU(FloatTag(), column);
        hwy::Prefetch(column + kRowsAhead);
      }
      Lowest<K + 1> lowest;
      for (int64_t i = 0; i < count_; ++i) {
        Floats score = Splat(0);
        SOM_UNROLL for (int j = 0; j < kFeatures; ++j) {
          const Floats gap = values[j] - Splat(units[j][i]);
          score = hn::MulAdd(gap * weights[j], gap, score);
        }
        lowest.Offer(score, hn::Set(IntTag(), units_[i]));
      }
      const Floats bar = hn::MulAdd(lowest.scores[K - 1], Splat(1 + kError), floor);
      const auto decided = hn::RebindMask(IntTag(), lowest.scores[K] > bar);
      SOM_UNROLL for (int i = 0; i < K; ++i) {
        hn::StoreU(hn::IfThenElse(decided, lowest.owners[i], hn::Set(IntTag(), -1)), IntTag(),
                   out[i] + at);
      }
    }
  }

  static HWY_INLINE LaneMask Within(int64_t at, int64_t count) {
    return hn::FirstN(FloatTag(), std::min<int64_t>(kLanes, count - at));
  }

  HWY_INLINE Floats Load(int64_t j, int64_t at) const {
    return hn::Load(FloatTag(), &columns_(j, at));
  }

  HWY_INLINE void Reserve(int64_t features, int64_t count) {
    if (HWY_LIKELY(columns_.cols() >= count + kLanes)) return;
    columns_ = Matrix(features, RoundUp(count + count / 2, 16) + 16);
    units_.assign(columns_.cols(), 0);
  }

  Matrix columns_;  // A row for each feature.
  Buffer<int32_t> units_;
  int64_t count_ = 0;
  bool tame_ = true;  // Neither the units nor the box have a value past kLargest.
};

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
