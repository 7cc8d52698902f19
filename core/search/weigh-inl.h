// Scores from all columns by direct differences, compiled once for each SIMD target.
#if defined(SOM_SEARCH_WEIGH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_SEARCH_WEIGH_INL_H_
#undef SOM_SEARCH_WEIGH_INL_H_
#else
#define SOM_SEARCH_WEIGH_INL_H_
#endif

#include <span>

#include "core/search/group-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// Weighs a few units against a group. It costs two operations for every column, but its error goes
// with the distance and not with the vectors' lengths, so it parts what scoring cannot.
class Weigher {
 public:
  static constexpr int kRun = 8;

  Weigher(const TileTree& tree, const Query& query)
      : frame_(tree.frame()), units_(tree.levels()[0].placed), rows_(query.rows) {}

  // Takes up the rows in `lanes`. What is weighed for the other lanes means nothing.
  void Load(const Group& group, LaneMask lanes) {
    if (columns_.empty()) {
      columns_.resize(units_.cols());
      placed_ = Matrix(kLanes, units_.cols());
    }
    Lanes wanted;
    wanted.Set(hn::IfThenElseZero(lanes, Splat(1)));
    for (int lane = 0; lane < kLanes; ++lane) {
      if (wanted.values[lane] > 0) frame_.Place(rows_.row(group.row(lane)), placed_.row(lane));
    }
    const int64_t width = placed_.cols();
    for (int64_t j = 0; j < frame_.features(); j += kLanes) {
      Transpose([in = placed_.data() + j, width](int lane)
                    HWY_ATTR { return hn::Load(FloatTag(), in + lane * width); },
                [out = &columns_[j]](int i, Floats column) HWY_ATTR { out[i].Set(column); });
    }
    const std::span<const int32_t> gaps = group.gap_columns();
    has_gaps_ = !gaps.empty();
    for (size_t i = 0; i < gaps.size(); ++i) {
      if (gaps[i] < frame_.features()) columns_[gaps[i]].values[i % kLanes] = NAN;
    }
    // Placing moved the row, and any unit near it, by at most this much together.
    const Floats length = hn::Max(group.bases(), Splat(0)) + Splat(frame_.Slack(0));
    drifts_.Set(hn::Sqrt(length) * Splat(8 * 0x1p-24F));
  }

  // The scores of at most kRun slots, in the frame.
  HWY_INLINE void Weigh(std::span<const int32_t> slots, Lanes* scores) const {
    if (has_gaps_) {
      WeighRun<kRun, true>(slots, scores);
    } else if (slots.size() > kRun / 2) {
      WeighRun<kRun, false>(slots, scores);
    } else {
      WeighRun<kRun / 2, false>(slots, scores);
    }
  }

  // How far a weighed score can be from the true one in the frame.
  HWY_INLINE Floats Error(Floats score) const {
    const Floats drifts = drifts_.Get();
    return score * Splat((frame_.features() + 24) * 1.2F * 0x1p-24F) +
           drifts * hn::MulAdd(hn::Sqrt(score), Splat(2.1F), drifts) + Splat(frame_.Slack(0));
  }

 private:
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
    int64_t j = 0;
    for (; j + kStride <= features; j += kStride) {
      SOM_UNROLL for (int part = 0; part < kStride; ++part) add(j + part, part);
    }
    if (kStride > 1 && j < features) add(j, 0);
    SOM_UNROLL for (int i = 0; i < kUnits; ++i) {
      scores[i].Set(kStride == 1 ? sums[i][0] : sums[i][0] + sums[i][kStride - 1]);
    }
  }

  const Frame& frame_;
  MatrixView units_;
  MatrixView rows_;
  Matrix placed_;
  Buffer<Lanes> columns_;
  bool has_gaps_ = false;
  Lanes drifts_{};
};

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
