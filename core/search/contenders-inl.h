// The units that may still win in a group, compiled once for each SIMD target.
#if defined(SOM_SEARCH_CONTENDERS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_SEARCH_CONTENDERS_INL_H_
#undef SOM_SEARCH_CONTENDERS_INL_H_
#else
#define SOM_SEARCH_CONTENDERS_INL_H_
#endif

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "core/search/distance-inl.h"
#include "core/search/select-inl.h"
#include "core/search/weigh-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// Makes sure of `count` items, and keeps those there are.
template <class Items>
HWY_INLINE auto* Reserve(Items& items, size_t count) {
  if (HWY_UNLIKELY(items.size() < count)) items.resize(2 * count);
  return items.data();
}

// Each contender has a lower bound on its true score in each lane, and each lane has a limit that
// the true scores of its k nearest units are within. A unit contends where the two allow it.
class Contenders {
 public:
  Contenders(const TileTree& tree, int k, const Group& group, Lookahead& ahead)
      : tree_(tree), k_(k), group_(group), weigher_(tree, ahead), highs_(k) {}

  HWY_INLINE void Clear() {
    count_ = 0;
    limits_.Set(hn::IfThenElse(group_.scored(), Splat(kNoLimit), Splat(-kNoLimit)));
  }

  HWY_INLINE Floats limits() const { return limits_.Get(); }

  // Given a bound on each lane's k-th score in the frame.
  HWY_INLINE void Tighten(Floats scores) {
    const Floats stretches = group_.stretches();
    const Floats stretched = hn::Min(scores * stretches, limits());
    limits_.Set(hn::IfThenElse(stretches < Splat(kEndlessStretch), stretched, limits()));
  }

  // Admits the scored units that are not yet in, if their lower bound is within `most` in some
  // lane.
  HWY_INLINE void Admit(const Scores& scores, Floats most) {
    const Floats bases = group_.bases();
    const Floats shortfalls = group_.shortfalls();
    const size_t earlier = count_;
    size_t count = count_;
    for (size_t t = 0; t < scores.tiles.size(); ++t) {
      if (!Any(scores.values[t].lowest.Get() + bases - shortfalls <= most)) continue;
      int32_t* slots = Reserve(slots_, count + kTile);
      Lanes* lows = Reserve(lows_, count + kTile);
      const int32_t first = scores.tiles[t] * kTile;
      SOM_UNROLL for (int i = 0; i < kTile; ++i) {
        const Floats low = scores.values[t].slots[i].Get() + bases - shortfalls;
        slots[count] = first + i;
        lows[count].Set(low);
        count += Any(low <= most);
      }
    }
    count_ = earlier == 0 ? count : earlier;
    if (earlier > 0) AppendNew(count);
  }

  // For k = 1, a quicker way than Admit and Undecided. Fails unless every scored lane is decided.
  HWY_INLINE bool DecideOutright(const Scores& scores) {
    const Ints slots = SoleSlots(scores, limits() + group_.shortfalls() - group_.bases());
    hn::Store(slots, IntTag(), decided_slots_[0]);
    return !Any(hn::And(group_.scored(), hn::RebindMask(FloatTag(), slots < hn::Zero(IntTag()))));
  }

  // The lanes with more than k contenders.
  HWY_INLINE LaneMask Undecided() {
    const IntTag ints;
    const Floats most = limits();
    Ints counts = hn::Zero(ints);
    Ints last = counts;
    Ints before_last = counts;
    for (size_t i = 0; i < count_; ++i) {
      const auto contends = hn::RebindMask(ints, lows_[i].Get() <= most);
      counts += hn::IfThenElseZero(contends, hn::Set(ints, 1));
      before_last = hn::IfThenElse(contends, last, before_last);
      last = hn::IfThenElse(contends, hn::Set(ints, slots_[i]), last);
    }
    const auto decided = counts == hn::Set(ints, k_ <= 2 ? k_ : -1);
    hn::Store(hn::IfThenElse(decided, last, hn::Set(ints, -1)), ints, decided_slots_[0]);
    hn::Store(before_last, ints, decided_slots_[1]);
    return hn::RebindMask(FloatTag(), counts > hn::Set(ints, k_));
  }

  // As of the last Undecided(), for k = 1: each lane's only contender, or -1.
  const int32_t* sole_slots() const { return decided_slots_[0]; }

  // Call it once for a group, before Weigh.
  HWY_INLINE void PrepareToWeigh(LaneMask lanes) {
    weigher_.Load(group_, lanes);
    lanes_to_weigh_ = MaskBits(lanes);
    weighed_.clear();
    highs_.Clear();
  }

  // Weighs the contenders in the lanes where their lower bound is within `most` and the limit.
  // That raises their bounds and lowers the limits.
  HWY_NOINLINE void Weigh(Floats most) {
    constexpr size_t kMostUnits = 8;  // Before the limits are brought up to date.
    weighed_.resize(count_);
    for (size_t first = 0; first < count_; first += kMostUnits) {
      const size_t size = std::min(kMostUnits, count_ - first);
      const Floats within = hn::Min(most, limits());
      Lanes scores[kMostUnits];
      Weigher::Pair pairs[kMostUnits * kLanes];
      size_t count = 0;
      for (size_t i = 0; i < size; ++i) {
        scores[i].Set(Splat(kNoLimit));
        unsigned lanes =
            MaskBits(lows_[first + i].Get() <= within) & lanes_to_weigh_ & ~weighed_[first + i];
        weighed_[first + i] |= lanes;
        const float* unit = weigher_.unit(slots_[first + i]);
        for (; lanes != 0; lanes &= lanes - 1) {
          const int lane = std::countr_zero(lanes);
          pairs[count++] = {weigher_.row(lane), unit, &scores[i].values[lane]};
        }
      }
      weigher_.Weigh({pairs, count});
      weighings_ += count;
      for (size_t i = 0; i < size; ++i) {
        const Floats score = scores[i].Get();
        const Floats error = weigher_.Error(score);
        Lanes& low = lows_[first + i];
        low.Set(hn::IfThenElse(score < Splat(kNoLimit), score - error - group_.shortfalls(),
                               low.Get()));
        highs_.Offer(score + error);
      }
      Tighten(highs_.Get());
    }
  }

  // Measures the lane's contenders exactly, or every unit if it has no scores.
  HWY_NOINLINE void Settle(int lane, Match* out) {
    const MatrixView codebook = tree_.codebook();
    const bool scored = group_.scored(lane) && tree_.bounds_anything();
    Match* finalists = Reserve(finalists_, scored ? count_ + 1 : codebook.rows());
    size_t count = 0;
    if (!scored) {
      for (int32_t unit = 0; unit < codebook.rows(); ++unit) finalists[count++].unit = unit;
    } else if (decided_slots_[0][lane] >= 0) {
      for (int i = 0; i < k_; ++i)
        finalists[count++].unit = tree_.unit_of_slot()[decided_slots_[i][lane]];
    } else {
      for (size_t i = 0; i < count_; ++i) {
        finalists[count].unit = tree_.unit_of_slot()[slots_[i]];
        count += lows_[i].values[lane] <= limits_.values[lane];
      }
    }

    const float* row = group_.values(lane).data();
    for (Match& match : std::span(finalists, count)) {
      match.distance =
          ExactDistance(tree_.frame().measure(), row, &codebook(match.unit, 0), codebook.cols());
    }
    measurings_ += count;
    if (count == 2 && k_ == 2) {  // Nearly every row of a quality pass, without a branch.
      const bool swapped = Nearer(finalists[1], finalists[0]);
      out[0] = finalists[swapped];
      out[1] = finalists[!swapped];
    } else if (k_ == 1) {
      *out = *std::min_element(finalists, finalists + count, Nearer);
    } else {
      std::partial_sort_copy(finalists, finalists + count, out, out + k_, Nearer);
    }
  }

  int64_t weighings() const { return weighings_; }
  int64_t measurings() const { return measurings_; }

 private:
  // Of the entries from count_ to `end`, keeps those that are not contenders already.
  void AppendNew(size_t end) {
    const size_t earlier = count_;
    uint8_t* present = Reserve(present_, tree_.codebook().rows());
    for (size_t i = 0; i < earlier; ++i) present[slots_[i]] = 1;
    for (size_t i = earlier; i < end; ++i) {
      slots_[count_] = slots_[i];
      lows_[count_] = lows_[i];
      count_ += 1 - present[slots_[i]];
    }
    for (size_t i = 0; i < earlier; ++i) present[slots_[i]] = 0;
  }

  const TileTree& tree_;
  int k_;
  const Group& group_;
  Weigher weigher_;
  size_t count_ = 0;
  std::vector<int32_t> slots_;
  Buffer<Lanes> lows_;
  std::vector<uint8_t> present_;  // By slot; all 0 between calls.
  Lanes limits_{};
  HWY_ALIGN int32_t decided_slots_[2][kLanes]{};
  unsigned lanes_to_weigh_ = 0;
  std::vector<unsigned> weighed_;  // For each contender, the lanes in which it has been.
  KthLowest highs_;
  std::vector<Match> finalists_;
  int64_t weighings_ = 0;
  int64_t measurings_ = 0;
};

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
