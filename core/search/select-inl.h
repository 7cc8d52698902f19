// Picks from a group's scores, compiled once for each SIMD target.
#if defined(SOM_SEARCH_SELECT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_SEARCH_SELECT_INL_H_
#undef SOM_SEARCH_SELECT_INL_H_
#else
#define SOM_SEARCH_SELECT_INL_H_
#endif

#include <span>

#include "core/base/limits.h"
#include "core/search/score-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// A group's scores against some tiles of one level.
struct Scores {
  std::span<const int32_t> tiles;
  const TileScores* values;
};

// For each lane, the k-th lowest of the values that it was offered, or kNoLimit.
class KthLowest {
 public:
  // Past this many, keeping them in order costs more than the limit saves.
  static constexpr int kMost = 64;

  explicit KthLowest(int k) : k_(k) {}

  HWY_INLINE void Clear() {
    for (int i = 0; i < std::min(k_, kMost); ++i) lowest_[i].Set(Splat(kNoLimit));
  }

  HWY_INLINE void Offer(Floats value) {
    for (int i = 0; i < k_ && k_ <= kMost; ++i) {
      const Floats kept = lowest_[i].Get();
      lowest_[i].Set(hn::Min(kept, value));
      value = hn::Max(kept, value);
    }
  }

  HWY_INLINE Floats Get() const { return lowest_[std::min(k_, kMost) - 1].Get(); }

 private:
  int k_;
  Lanes lowest_[kMost];
};

// Each lane's k-th lowest score, with the slack of each tile added.
HWY_INLINE Floats KthScore(const Scores& scores, const float* tile_slacks, int k) {
  if (k == 1) {
    Floats lowest = Splat(kNoLimit);
    for (size_t t = 0; t < scores.tiles.size(); ++t) {
      lowest = hn::Min(lowest, scores.values[t].lowest.Get() + Splat(tile_slacks[scores.tiles[t]]));
    }
    return lowest;
  }
  if (k == 2) {  // As below, but in registers: every quality pass comes here.
    Floats lowest = Splat(kNoLimit);
    Floats second = lowest;
    for (size_t t = 0; t < scores.tiles.size(); ++t) {
      if (!Any(scores.values[t].lowest.Get() < second)) continue;
      const Floats slack = Splat(tile_slacks[scores.tiles[t]]);
      SOM_UNROLL for (const Lanes& slot : scores.values[t].slots) {
        const Floats score = slot.Get() + slack;
        second = hn::Min(second, hn::Max(lowest, score));
        lowest = hn::Min(lowest, score);
      }
    }
    return second;
  }
  KthLowest kth(k);
  kth.Clear();
  for (size_t t = 0; t < scores.tiles.size(); ++t) {
    if (!Any(scores.values[t].lowest.Get() < kth.Get())) continue;
    const Floats slack = Splat(tile_slacks[scores.tiles[t]]);
    for (const Lanes& slot : scores.values[t].slots) kth.Offer(slot.Get() + slack);
  }
  return kth.Get();
}

// Each lane's slot with the lowest score.
HWY_INLINE Ints LowestSlots(const Scores& scores) {
  Floats lowest = Splat(kNoLimit);
  Ints slots = hn::Zero(IntTag());
  for (size_t t = 0; t < scores.tiles.size(); ++t) {
    if (!Any(scores.values[t].lowest.Get() < lowest)) continue;
    lowest = hn::Min(lowest, scores.values[t].lowest.Get());
    SOM_UNROLL for (int i = 0; i < kTile; ++i) {
      const auto found = hn::RebindMask(IntTag(), scores.values[t].slots[i].Get() == lowest);
      slots = hn::IfThenElse(found, hn::Set(IntTag(), scores.tiles[t] * kTile + i), slots);
    }
  }
  return slots;
}

// Each lane's only slot with a score of at most its limit, or -1 if it has several or none.
HWY_INLINE Ints SoleSlots(const Scores& scores, Floats limits) {
  // Each such slot adds its number and this much, so one alone gives a sum below twice this.
  constexpr float kMark = 1 << 22;
  static_assert(kMaxUnits <= kMark);
  Floats total = Splat(0);
  for (size_t t = 0; t < scores.tiles.size(); ++t) {
    const LaneMask reached = scores.values[t].lowest.Get() <= limits;
    if (!Any(reached)) continue;
    Floats sums[4] = {hn::IfThenElseZero(reached, Splat(scores.tiles[t] * kTile)), total, Splat(0),
                      Splat(0)};
    SOM_UNROLL for (int i = 0; i < kTile; ++i) {
      Floats& sum = sums[i % 4];
      sum = hn::IfThenElse(scores.values[t].slots[i].Get() <= limits, sum + Splat(kMark + i), sum);
    }
    total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
  const LaneMask sole = hn::And(total > Splat(0), total < Splat(2 * kMark));
  return hn::NearestInt(hn::IfThenElse(sole, total - Splat(kMark), Splat(-1)));
}

// How near a unit must be to matter to each lane. A lane that is not scored reaches nothing.
struct Reach {
  Floats distances;
  Floats bases;
};

// Of the balls whose centres were scored, lists those that some lane reaches.
// A ball's slot is the number of the tile below it.
template <bool kSquared>
HWY_INLINE std::span<int32_t> ReachedBalls(const Scores& scores, const float* radii,
                                           const Reach& reach, int32_t* out) {
  const auto [distances, bases] = reach;
  size_t count = 0;
  for (size_t t = 0; t < scores.tiles.size(); ++t) {
    const int32_t first = scores.tiles[t] * kTile;
    SOM_UNROLL for (int i = 0; i < kTile; ++i) {
      const Floats span = distances + Splat(radii[first + i]);
      out[count] = first + i;
      count += Any(scores.values[t].slots[i].Get() <=
                   (kSquared ? hn::MulSub(span, span, bases) : span - bases));
    }
  }
  return {out, count};
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
