// Picks from a row's scores, compiled once for each SIMD target.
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

HWY_INLINE Ints LaneNumbers() {
  alignas(64) static constexpr int32_t kNumbers[kTile] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                          8, 9, 10, 11, 12, 13, 14, 15};
  return hn::Load(IntTag(), kNumbers);
}

// The lowest score of each lane, taken out lowest first.
class LowestScores {
 public:
  HWY_INLINE explicit LowestScores(std::span<const float> scores) {
    const FloatTag tag;
    const IntTag ints;
    const int64_t lanes = hn::Lanes(tag);
    lowest_ = hn::Load(tag, scores.data());
    runner_up_ = hn::Set(tag, kNoScore);
    places_ = hn::Zero(ints);
    for (int64_t at = lanes; at < std::ssize(scores); at += lanes) {
      const Floats next = hn::Load(tag, &scores[at]);
      places_ = hn::IfThenElse(hn::RebindMask(ints, next < lowest_), hn::Set(ints, at), places_);
      runner_up_ = hn::Min(runner_up_, hn::Max(lowest_, next));
      lowest_ = hn::Min(lowest_, next);
    }
  }

  struct Found {
    float score;  // kNoScore when the lanes have run out.
    int32_t place;
  };

  HWY_INLINE Found Take() {
    const FloatTag tag;
    const Floats score = hn::MinOfLanes(tag, lowest_);
    const int32_t lane = hn::FindKnownFirstTrue(tag, lowest_ == score);
    HWY_ALIGN int32_t places[kTile];
    hn::Store(places_, IntTag(), places);
    const auto taken = hn::RebindMask(tag, LaneNumbers() == hn::Set(IntTag(), lane));
    lowest_ = hn::IfThenElse(taken, hn::Set(tag, kNoScore), lowest_);
    return {hn::GetLane(score), places[lane] + lane};
  }

  // Whether any score that was not taken is at most `limit`.
  HWY_INLINE bool AnyOther(float limit) const {
    return !hn::AllFalse(FloatTag(), hn::Min(lowest_, runner_up_) <= hn::Set(FloatTag(), limit));
  }

 private:
  Floats lowest_;
  Floats runner_up_;
  Ints places_;
};

// Writes first + lane for each chosen lane, and up to a vector of other values after those.
HWY_INLINE size_t AppendPlaces(hn::Mask<FloatTag> chosen, int32_t first, int32_t* out) {
  const IntTag ints;
  const Ints places = LaneNumbers() + hn::Set(ints, first);
  hn::StoreU(hn::Compress(places, hn::RebindMask(ints, chosen)), ints, out);
  return hn::CountTrue(FloatTag(), chosen);
}

// Writes the places of the scores that are at most `limit`. `out` needs room for all, and a tile.
HWY_INLINE std::span<int32_t> PlacesUpTo(std::span<const float> scores, float limit, int32_t* out) {
  const FloatTag tag;
  size_t count = 0;
  for (size_t at = 0; at < scores.size(); at += hn::Lanes(tag)) {
    count += AppendPlaces(hn::Load(tag, &scores[at]) <= hn::Set(tag, limit), at, out + count);
  }
  return {out, count};
}

// How near a unit must be to matter to each row of a group.
struct Reach {
  std::array<float, kGroup> distances;
  std::array<float, kGroup> bases;
};

// Of the balls whose centres were scored, writes the slots of those that some row can reach.
HWY_INLINE std::span<int32_t> ReachableBalls(MatrixView scores, std::span<const int32_t> list,
                                             const float* radii, const Reach& reach, bool squared,
                                             int32_t* out) {
  const FloatTag tag;
  size_t count = 0;
  for (int64_t at = 0; at < scores.cols(); at += hn::Lanes(tag)) {
    const int32_t slot = list[at / kTile] * kTile + at % kTile;
    const Floats radius = hn::Load(tag, radii + slot);
    Floats margin = hn::Set(tag, kNoScore);
    SOM_UNROLL for (int r = 0; r < kGroup; ++r) {
      const Floats span = radius + hn::Set(tag, reach.distances[r]);
      const Floats score = hn::Load(tag, &scores(r, at)) + hn::Set(tag, reach.bases[r]);
      margin = hn::Min(margin, squared ? hn::NegMulAdd(span, span, score) : score - span);
    }
    count += AppendPlaces(margin <= hn::Zero(tag), slot, out + count);
  }
  return {out, count};
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
