// What a group remembers of far tiles between passes, compiled once for each SIMD target.
#if defined(SOM_SEARCH_CLEARANCES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_SEARCH_CLEARANCES_INL_H_
#undef SOM_SEARCH_CLEARANCES_INL_H_
#else
#define SOM_SEARCH_CLEARANCES_INL_H_
#endif

#include <span>

#include "core/search/select-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// A tile's *clearance* is by how much, at least, its units are further from every row of the group
// than that row's reach. It shrinks as the units move and as the reaches grow, and while it is
// above 0 the tile need not be scored.
class Clearances {
 public:
  // `memory` is the group's row of RowPanels::memory(): the last reaches, then the clearances.
  HWY_INLINE Clearances(std::span<float> memory, const Reach& reach, bool squared)
      : last_reaches_(memory.data()),
        values_(memory.subspan(kPanel)),
        reach_(reach),
        squared_(squared) {}

  // Brings them up to date, and lists the runs of kTile tiles in which many are used up.
  HWY_INLINE std::span<int32_t> Shrink(std::span<const float> moves, int32_t* out) {
    constexpr size_t kMany = 4;
    const FloatTag tag;
    const Floats growth =
        hn::MaxOfLanes(tag, hn::Max(reach_.distances - hn::Load(tag, last_reaches_), Splat(0)));
    hn::Store(reach_.distances, tag, last_reaches_);
    size_t count = 0;
    for (size_t first = 0; first < values_.size(); first += kTile) {
      size_t used_up = 0;
      for (size_t at = first; at < first + kTile; at += kLanes) {
        const Floats loss = (hn::Load(tag, &moves[at]) + growth) * Splat(1 + kMargin);
        const Floats left =
            hn::Max(hn::MulSub(hn::Load(tag, &values_[at]), Splat(1 - kMargin), loss), Splat(0));
        hn::Store(left, tag, &values_[at]);
        used_up += hn::CountTrue(tag, left == Splat(0));
      }
      out[count] = first / kTile;
      count += used_up >= kMany;
    }
    return {out, count};
  }

  // From the scores of the tiles' centres.
  HWY_INLINE void RaiseToBalls(const Scores& centers, const float* radii) {
    for (size_t t = 0; t < centers.tiles.size(); ++t) {
      for (int first = 0; first < kTile; first += kLanes) {
        Floats least = Splat(kNoScore);
        Transpose([&](int i) HWY_ATTR { return Beyond(centers.values[t].slots[first + i].Get()); },
                  [&](int /*lane*/, Floats balls) HWY_ATTR { least = hn::Min(least, balls); });
        const int64_t at = centers.tiles[t] * kTile + first;
        const Floats clear = least - hn::Load(FloatTag(), radii + at);
        hn::Store(hn::Max(hn::Load(FloatTag(), &values_[at]), clear), FloatTag(), &values_[at]);
      }
    }
  }

  // Lists those of the first `tiles` tiles that have no clearance.
  HWY_INLINE std::span<int32_t> UsedUp(int64_t tiles, int32_t* out) const {
    size_t count = 0;
    for (int64_t at = 0; at < tiles; at += kLanes) {
      const LaneMask real = hn::FirstN(FloatTag(), std::min<int64_t>(kLanes, tiles - at));
      const LaneMask used_up = hn::And(real, hn::Load(FloatTag(), &values_[at]) <= Splat(0));
      count += hn::CompressStore(hn::Iota(IntTag(), at), hn::RebindMask(IntTag(), used_up),
                                 IntTag(), out + count);
    }
    return {out, count};
  }

  // From the scores of the tiles themselves.
  HWY_INLINE void Renew(const Scores& scores) {
    for (size_t t = 0; t < scores.tiles.size(); ++t) {
      values_[scores.tiles[t]] =
          hn::GetLane(hn::MinOfLanes(FloatTag(), Beyond(scores.values[t].lowest.Get())));
    }
  }

 private:
  static constexpr float kMargin = 1e-6F;  // For the rounding of these few operations.

  HWY_INLINE Floats Beyond(Floats scores) const {
    const Floats whole = hn::Max(scores + reach_.bases, Splat(0));
    return hn::MulSub(squared_ ? hn::Sqrt(whole) : whole, Splat(1 - kMargin), reach_.distances);
  }

  float* last_reaches_;
  std::span<float> values_;
  const Reach& reach_;
  bool squared_;
};

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
