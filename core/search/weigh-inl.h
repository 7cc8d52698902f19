// Scores from all columns by direct differences, compiled once for each SIMD target.
#if defined(SOM_SEARCH_WEIGH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_SEARCH_WEIGH_INL_H_
#undef SOM_SEARCH_WEIGH_INL_H_
#else
#define SOM_SEARCH_WEIGH_INL_H_
#endif

#include <bit>
#include <span>

#include "core/base/parallel.h"
#include "core/search/group-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// Weighs single units against single rows of a group. That reads every column, but its error goes
// with the distance and not with the vectors' lengths, so it parts what scoring cannot.
class Weigher {
 public:
  struct Pair {
    const float* row;
    const float* unit;
    float* score;
  };

  Weigher(const TileTree& tree, Lookahead& ahead)
      : tree_(tree),
        frame_(tree.frame()),
        cosine_(frame_.measure().metric == Metric::kCosine),
        ahead_(ahead) {}

  // Takes up the rows in `lanes`.
  HWY_INLINE void Load(const Group& group, LaneMask lanes) {
    plain_ = group.gap_columns().empty() && (cosine_ || frame_.measure().mask.empty());
    for (unsigned bits = MaskBits(lanes); bits != 0; bits &= bits - 1) {
      const int lane = std::countr_zero(bits);
      rows_[lane] = cosine_ ? PlaceOnSphere(group, lane) : group.values(lane).data();
    }
    if (!cosine_) return;
    // Placing moved the row, and any unit near it, by at most this much together.
    const Floats length = hn::Max(group.bases(), Splat(0)) + Splat(frame_.Slack(0));
    drifts_.Set(hn::Sqrt(length) * Splat(8 * 0x1p-24F));
  }

  const float* row(int lane) const { return rows_[lane]; }
  const float* unit(int32_t slot) const {
    return cosine_ ? &tree_.levels()[0].placed(slot, 0)
                   : &tree_.codebook()(tree_.unit_of_slot()[slot], 0);
  }

  // Writes each pair's score in the frame.
  HWY_NOINLINE void Weigh(std::span<const Pair> pairs) const {
    for (size_t first = 0; first < pairs.size(); first += kRun) {
      ahead_.Fetch(frame_.features() / 32);
      plain_ ? WeighRun<true>(pairs.subspan(first)) : WeighRun<false>(pairs.subspan(first));
    }
  }

  // How far a weighed score can be from the true one in the frame.
  HWY_INLINE Floats Error(Floats score) const {
    const Floats error =
        hn::MulAdd(score, Splat((CeilDiv(frame_.features(), kLanes) + 32) * 1.2F * 0x1p-24F),
                   Splat(frame_.Slack(0)));
    if (!cosine_) return error;
    return error + drifts_.Get() * hn::MulAdd(hn::Sqrt(score), Splat(2.1F), drifts_.Get());
  }

 private:
  static constexpr size_t kRun = 4;

  const float* PlaceOnSphere(const Group& group, int lane) {
    if (on_sphere_.rows() == 0) on_sphere_ = Matrix(kLanes, std::ssize(frame_.center()));
    frame_.Place(group.values(lane), on_sphere_.row(lane));
    const std::span<const int32_t> gaps = group.gap_columns();
    for (size_t i = lane; i < gaps.size() && gaps[i] < frame_.features(); i += kLanes) {
      on_sphere_(lane, gaps[i]) = NAN;
    }
    return &on_sphere_(lane, 0);
  }

  // kPlain promises that there are no gaps, and no mask still to apply.
  template <bool kPlain>
  HWY_INLINE void WeighRun(std::span<const Pair> pairs) const {
    const FloatTag tag;
    const int64_t features = frame_.features();
    Pair run[kRun];
    Floats sums[kRun];
    SOM_UNROLL for (size_t i = 0; i < kRun; ++i) {
      run[i] = pairs[std::min(i, pairs.size() - 1)];
      sums[i] = Splat(0);
    }
    const auto add = [&](int64_t j, auto load) HWY_ATTR {
      SOM_UNROLL for (size_t i = 0; i < kRun; ++i) {
        Floats gap = load(run[i].row + j) - load(run[i].unit + j);
        if constexpr (!kPlain) {
          if (!cosine_) gap *= hn::Load(tag, &frame_.scales()[j]);
          gap = hn::IfThenZeroElse(hn::IsNaN(gap), gap);
        }
        sums[i] = hn::MulAdd(gap, gap, sums[i]);
      }
    };
    int64_t j = 0;
    for (; j + kLanes <= features; j += kLanes) {
      add(j, [&](const float* values) HWY_ATTR { return hn::LoadU(tag, values); });
    }
    if (j < features) {
      add(j, [&](const float* values) HWY_ATTR { return LoadFirst(tag, values, features - j); });
    }
    SOM_UNROLL for (size_t i = 0; i < kRun; ++i) * run[i].score =
        hn::GetLane(hn::SumOfLanes(tag, sums[i]));
  }

  const TileTree& tree_;
  const Frame& frame_;
  bool cosine_;
  Lookahead& ahead_;
  bool plain_ = true;
  const float* rows_[kLanes]{};
  Matrix on_sphere_;
  Lanes drifts_{};
};

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
