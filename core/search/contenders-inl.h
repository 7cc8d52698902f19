// The units that may still win in a group, compiled once for each SIMD target.
#if defined(SOM_SEARCH_CONTENDERS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_SEARCH_CONTENDERS_INL_H_
#undef SOM_SEARCH_CONTENDERS_INL_H_
#else
#define SOM_SEARCH_CONTENDERS_INL_H_
#endif

#include <algorithm>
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
    count_ = weighed_ = 0;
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
    const Floats offsets = group_.bases() - group_.shortfalls();
    const size_t earlier = count_;
    size_t count = count_;
    for (size_t t = 0; t < scores.tiles.size(); ++t) {
      if (!Any(scores.values[t].lowest.Get() + offsets <= most)) continue;
      int32_t* slots = Reserve(slots_, count + kTile);
      Lanes* lows = Reserve(lows_, count + kTile);
      const int32_t first = scores.tiles[t] * kTile;
      SOM_UNROLL for (int i = 0; i < kTile; ++i) {
        const Floats low = scores.values[t].slots[i].Get() + offsets;
        slots[count] = first + i;
        lows[count].Set(low);
        count += Any(low <= most);
      }
    }
    count_ = earlier == 0 ? count : earlier;
    for (size_t i = count_; i < count; ++i) {
      if (std::find(&slots_[0], &slots_[earlier], slots_[i]) == &slots_[earlier]) Keep(i, count_++);
    }
  }

  // The lanes with more than k contenders.
  HWY_INLINE LaneMask Undecided() {
    const Floats most = limits();
    Floats counts = Splat(0);
    Floats last = counts;  // Slots are far below 2^24, so float32 holds them exactly.
    for (size_t i = 0; i < count_; ++i) {
      const LaneMask contends = lows_[i].Get() <= most;
      counts += hn::IfThenElseZero(contends, Splat(1));
      last = hn::IfThenElse(contends, Splat(slots_[i]), last);
    }
    const LaneMask undecided = counts > Splat(k_);
    sole_slots_.Set(hn::IfThenElse(counts == Splat(1), last, Splat(-1)));
    return undecided;
  }

  // Call it once for a group, before Weigh.
  void PrepareToWeigh(LaneMask lanes) {
    weigher_.Load(group_, lanes);
    weighed_lanes_.Set(hn::IfThenElseZero(lanes, Splat(1)));
    highs_.Clear();
  }

  // Weighs the contenders that have not been, which raises their bounds and lowers the limits.
  HWY_NOINLINE void Weigh() {
    const LaneMask lanes = weighed_lanes_.Get() > Splat(0);
    while (weighed_ < count_) {
      size_t places[Weigher::kRun];
      int32_t slots[Weigher::kRun];
      size_t run = 0;
      const Floats most = hn::IfThenElse(lanes, limits(), Splat(-kNoLimit));
      for (; weighed_ < count_ && run < Weigher::kRun; ++weighed_) {
        places[run] = weighed_;
        slots[run] = slots_[weighed_];
        run += Any(lows_[weighed_].Get() <= most);
      }
      if (run == 0) return;
      Lanes scores[Weigher::kRun];
      weigher_.Weigh({slots, run}, scores);
      weighings_ += run;
      for (size_t i = 0; i < run; ++i) {
        const Floats score = scores[i].Get();
        const Floats error = weigher_.Error(score);
        Lanes& low = lows_[places[i]];
        low.Set(hn::IfThenElse(lanes, score - error - group_.shortfalls(), low.Get()));
        highs_.Offer(hn::IfThenElse(lanes, score + error, Splat(kNoLimit)));
      }
      Tighten(highs_.Get());
    }
  }

  // Each lane's only contender as of the last Undecided(), or -1.
  HWY_INLINE Ints sole_slots() const { return hn::ConvertTo(IntTag(), sole_slots_.Get()); }

  // Measures the lane's contenders exactly, or every unit if it has no scores.
  HWY_NOINLINE void Settle(int lane, Match* out) {
    const MatrixView codebook = tree_.codebook();
    const bool scored = group_.scored(lane) && tree_.bounds_anything();
    Match* finalists = Reserve(finalists_, scored ? count_ : codebook.rows());
    size_t count = 0;
    for (size_t i = 0; scored && i < count_; ++i) {
      finalists[count].unit = tree_.unit_of_slot()[slots_[i]];
      count += lows_[i].values[lane] <= limits_.values[lane];
    }
    for (; !scored && count < static_cast<size_t>(codebook.rows()); ++count)
      finalists[count].unit = count;

    const float* row = group_.values(lane).data();
    for (Match& match : std::span(finalists, count)) {
      match.distance =
          ExactDistance(tree_.frame().measure(), row, &codebook(match.unit, 0), codebook.cols());
    }
    measurings_ += count;
    const auto nearer = [](const Match& a, const Match& b) {
      return a.distance < b.distance || (a.distance == b.distance && a.unit < b.unit);
    };
    if (count == 2 && k_ == 2) {  // Nearly every row of a quality pass, without a branch.
      const bool swapped = nearer(finalists[1], finalists[0]);
      out[0] = finalists[swapped];
      out[1] = finalists[!swapped];
    } else if (k_ == 1) {
      *out = *std::min_element(finalists, finalists + count, nearer);
    } else {
      std::partial_sort_copy(finalists, finalists + count, out, out + k_, nearer);
    }
  }

  int64_t weighings() const { return weighings_; }
  int64_t measurings() const { return measurings_; }

 private:
  void Keep(size_t from, size_t to) {
    slots_[to] = slots_[from];
    lows_[to] = lows_[from];
  }

  const TileTree& tree_;
  int k_;
  const Group& group_;
  Weigher weigher_;
  size_t count_ = 0;
  size_t weighed_ = 0;
  std::vector<int32_t> slots_;
  Buffer<Lanes> lows_;
  Lanes limits_{};
  Lanes sole_slots_{};
  Lanes weighed_lanes_{};
  KthLowest highs_;
  std::vector<Match> finalists_;
  int64_t weighings_ = 0;
  int64_t measurings_ = 0;
};

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
