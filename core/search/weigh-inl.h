// Scores from all columns by direct differences, compiled once for each SIMD target.
#if defined(SOM_SEARCH_WEIGH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_SEARCH_WEIGH_INL_H_
#undef SOM_SEARCH_WEIGH_INL_H_
#else
#define SOM_SEARCH_WEIGH_INL_H_
#endif

#include <bit>
#include <span>

#include "core/search/group-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// Weighs a few units against a group. It costs two operations for every column, but its error goes
// with the distance and not with the vectors' lengths, so it parts what scoring cannot.
class Weigher {
 public:
  static constexpr int kRun = 8;

  Weigher(const TileTree& tree, Lookahead& ahead)
      : frame_(tree.frame()), units_(tree.levels()[0].placed), ahead_(ahead) {}

  // Takes up the rows in `lanes`, of which there must be one. The other lanes mean nothing.
  HWY_NOINLINE void Load(const Group& group, LaneMask lanes) {
    const bool cosine = frame_.measure().metric == Metric::kCosine;
    if (columns_.empty()) {
      columns_.resize(units_.cols());
      on_sphere_ = Matrix(cosine ? kLanes : 0, units_.cols());
    }
    const unsigned wanted = MaskBits(lanes);
    const float* rows[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) {
      const bool own = (wanted >> lane & 1) != 0;
      if (cosine && own) PlaceOnSphere(group, lane);
      const int from = own ? lane : std::countr_zero(wanted);
      rows[lane] = cosine ? &on_sphere_(from, 0) : group.values(from).data();
    }
    const int64_t features = frame_.features();
    const float* center = frame_.center().data();
    const float* scales = frame_.scales().data();
    Lanes* columns = columns_.data();
    for (int64_t j = 0; j < features; j += kLanes) {
      // The same operations as in placing, but gaps stay NaN.
      const Floats origin = cosine ? Splat(0) : hn::Load(FloatTag(), center + j);
      const Floats scale = cosine ? Splat(1) : hn::Load(FloatTag(), scales + j);
      Transpose(
          [&](int lane) HWY_ATTR {
            return (LoadFirst(FloatTag(), rows[lane] + j, features - j) - origin) * scale;
          },
          [&](int i, Floats column) HWY_ATTR { columns[j + i].Set(column); });
    }
    has_gaps_ = !group.gap_columns().empty();
    // Placing moved the row, and any unit near it, by at most this much together.
    const Floats length = hn::Max(group.bases(), Splat(0)) + Splat(frame_.Slack(0));
    drifts_.Set(hn::Sqrt(length) * Splat(8 * 0x1p-24F));
  }

  // The scores of at most kRun slots, in the frame.
  HWY_INLINE void Weigh(std::span<const int32_t> slots, Lanes* scores) const {
    if (slots.size() > kRun / 2) {
      has_gaps_ ? WeighRun<kRun, true>(slots, scores) : WeighRun<kRun, false>(slots, scores);
    } else {
      has_gaps_ ? WeighRun<kRun / 2, true>(slots, scores)
                : WeighRun<kRun / 2, false>(slots, scores);
    }
  }

  // How far a weighed score can be from the true one in the frame.
  HWY_INLINE Floats Error(Floats score) const {
    const Floats drifts = drifts_.Get();
    return score * Splat((frame_.features() + 24) * 1.2F * 0x1p-24F) +
           drifts * hn::MulAdd(hn::Sqrt(score), Splat(2.1F), drifts) + Splat(frame_.Slack(0));
  }

 private:
  void PlaceOnSphere(const Group& group, int lane) {
    frame_.Place(group.values(lane), on_sphere_.row(lane));
    const std::span<const int32_t> gaps = group.gap_columns();
    for (size_t i = lane; i < gaps.size() && gaps[i] < frame_.features(); i += kLanes) {
      on_sphere_(lane, gaps[i]) = NAN;
    }
  }

  // Fewer units get more sums each, so that kRun of them are always in flight.
  template <int kUnits, bool kGaps>
  HWY_NOINLINE void WeighRun(std::span<const int32_t> slots, Lanes* scores) const {
    constexpr int kStride = kRun / kUnits;
    const float* units[kUnits];
    Floats sums[kUnits][kStride];
    SOM_UNROLL for (size_t i = 0; i < kUnits; ++i) {
      units[i] = &units_(slots[std::min(i, slots.size() - 1)], 0);
      SOM_UNROLL for (Floats& sum : sums[i]) sum = Splat(0);
    }
    const Lanes* columns = columns_.data();
    const int64_t features = frame_.features();
    const auto add = [&](int64_t j, int part) HWY_ATTR {
      const Floats column = columns[j].Get();
      SOM_UNROLL for (int i = 0; i < kUnits; ++i) {
        Floats gap = column - Splat(units[i][j]);
        if constexpr (kGaps) gap = hn::IfThenZeroElse(hn::IsNaN(column), gap);
        sums[i][part] = hn::MulAdd(gap, gap, sums[i][part]);
      }
    };
    constexpr int64_t kStretch = 64;
    int64_t j = 0;
    while (j + kStride <= features) {
      ahead_.Fetch(kStretch * kUnits / 24);
      for (const int64_t end = std::min(features, j + kStretch); j + kStride <= end; j += kStride) {
        SOM_UNROLL for (int part = 0; part < kStride; ++part) add(j + part, part);
      }
    }
    if (kStride > 1 && j < features) add(j, 0);
    SOM_UNROLL for (int i = 0; i < kUnits; ++i) {
      scores[i].Set(kStride == 1 ? sums[i][0] : sums[i][0] + sums[i][kStride - 1]);
    }
  }

  const Frame& frame_;
  MatrixView units_;
  Lookahead& ahead_;
  Matrix on_sphere_;
  Buffer<Lanes> columns_;
  bool has_gaps_ = false;
  Lanes drifts_{};
};

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
