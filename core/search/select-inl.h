// Picks from a group's scores, compiled once for each SIMD target.
#if defined(SOM_SEARCH_SELECT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_SEARCH_SELECT_INL_H_
#undef SOM_SEARCH_SELECT_INL_H_
#else
#define SOM_SEARCH_SELECT_INL_H_
#endif

#include <span>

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

// Of the balls whose centres were scored, lists those that some lane reaches within its distance.
// A ball's slot is the number of the tile below it.
template <bool kSquared>
HWY_INLINE std::span<int32_t> ReachedBalls(const Scores& scores, const float* radii, Floats bases,
                                           Floats distances, int32_t* out) {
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
