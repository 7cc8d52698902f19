// The last steps of a row's search, compiled once for each SIMD target.
#if defined(SOM_SEARCH_CONTENDERS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_SEARCH_CONTENDERS_INL_H_
#undef SOM_SEARCH_CONTENDERS_INL_H_
#else
#define SOM_SEARCH_CONTENDERS_INL_H_
#endif

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>
#include <vector>

#include "core/search/distance-inl.h"
#include "core/search/lengths-inl.h"
#include "core/search/match.h"
#include "core/search/tile_tree.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// Above every true score of a bounded row, and below kNoScore even when it is added to a radius.
inline constexpr float kNoLimit = 1e35F;

struct ScoreRange {
  float low = 0;
  float high = kNoLimit;
};

// Calls add(x, w, mask, part) for each vector of columns; `part` alternates, for separate sums.
template <class Add>
HWY_INLINE void ForEachColumnVector(const float* row, const float* unit, const float* mask,
                                    int64_t count, Add add) {
  const FloatTag tag;
  const int64_t lanes = hn::Lanes(tag);
  const auto weights = [&](int64_t j) HWY_ATTR { return hn::LoadU(tag, mask + j); };
  int64_t j = 0;
  for (; j + 4 * lanes <= count; j += 4 * lanes) {
    SOM_UNROLL for (int part = 0; part < 4; ++part) {
      const int64_t at = j + part * lanes;
      add(hn::LoadU(tag, row + at), hn::LoadU(tag, unit + at), weights(at), part);
    }
  }
  for (; j < count; j += lanes) {
    add(LoadFirst(tag, row + j, count - j), LoadFirst(tag, unit + j, count - j), weights(j), 0);
  }
}

HWY_INLINE float Total(const Floats (&parts)[4]) {
  return hn::GetLane(hn::SumOfLanes(FloatTag(), (parts[0] + parts[1]) + (parts[2] + parts[3])));
}

// The true score from all columns in float32. `scales` are the roots of the mask. kPlain promises
// that the row has no gaps and the mask is all ones.
template <bool kPlain>
HWY_INLINE ScoreRange EstimateScore(Metric metric, const float* row, const float* unit,
                                    const float* scales, int64_t count) {
  const Floats zero = hn::Zero(FloatTag());
  const float error = (count / hn::Lanes(FloatTag()) + 32) * 0x1p-23F;
  const auto weigh = [](Floats value, Floats x, Floats scale) HWY_ATTR {
    return kPlain ? value : hn::IfThenZeroElse(hn::IsNaN(x), value * scale);
  };
  Floats sums[4] = {zero, zero, zero, zero};
  if (metric == Metric::kEuclidean) {
    ForEachColumnVector(row, unit, scales, count,
                        [&](Floats x, Floats w, Floats scale, int part) HWY_ATTR {
                          const Floats gap = weigh(x - w, x, scale);
                          sums[part] = hn::MulAdd(gap, gap, sums[part]);
                        });
    const float score = Total(sums);
    if (!(score < kNoLimit / 2)) return {};
    return {score * (1 - error) - 1e-30F, score * (1 + error) + 1e-30F};
  }
  Floats row_sums[4] = {zero, zero, zero, zero};
  Floats unit_sums[4] = {zero, zero, zero, zero};
  ForEachColumnVector(row, unit, scales, count,
                      [&](Floats x, Floats w, Floats scale, int part) HWY_ATTR {
                        const Floats left = weigh(x, x, scale);
                        const Floats right = weigh(w, x, scale);
                        sums[part] = hn::MulAdd(left, right, sums[part]);
                        row_sums[part] = hn::MulAdd(left, left, row_sums[part]);
                        unit_sums[part] = hn::MulAdd(right, right, unit_sums[part]);
                      });
  const float row_length = Total(row_sums);
  const float unit_length = Total(unit_sums);
  const auto usable = [](float length) { return 1e-18F < length && length < 1e18F; };
  if (!usable(row_length) || !usable(unit_length)) return {};
  const float score = 2 - 2 * Total(sums) / std::sqrt(row_length * unit_length);
  return {score - 2 * error, score + 2 * error};
}

// The units that may still be among a row's k nearest.
class Contenders {
 public:
  Contenders(const TileTree& tree, int k)
      : frame_(tree.frame()), codebook_(tree.codebook()), k_(k) {}

  void Reset(const float* row, bool has_gaps) {
    row_ = row;
    plain_ = !has_gaps && frame_.measure().mask.empty();
    entries_.clear();
    highs_.clear();
  }

  // The k-th nearest unit has a score of at most this.
  float limit() const { return std::ssize(highs_) == k_ ? highs_.front() : kNoLimit; }

  // Looks at all of the unit's columns, which can lower the limit. Each unit is offered once.
  void Weigh(int32_t unit) {
    const ScoreRange range = RangeOf(unit);
    if (range.low > limit()) return;
    entries_.push_back({unit, range.low});
    if (std::ssize(highs_) == k_) {
      if (range.high >= highs_.front()) return;
      if (k_ > 1) std::pop_heap(highs_.begin(), highs_.end());
      highs_.pop_back();
    }
    highs_.push_back(range.high);
    if (k_ > 1) std::push_heap(highs_.begin(), highs_.end());
  }

  // Takes the unit in without a look.
  void Admit(int32_t unit) { entries_.push_back({unit, 0}); }

  // Writes the k nearest. Without `distances`, a lone contender wins unmeasured.
  void Settle(bool distances, Match* out) {
    const float most = limit();
    finalists_.clear();
    for (const Entry& entry : entries_) {
      if (entry.low <= most) finalists_.push_back({entry.unit, 0});
    }
    if (distances || finalists_.size() > 1) {
      for (Match& match : finalists_) match.distance = Exact(match.unit);
    }
    const auto nearer = [](const Match& a, const Match& b) {
      return std::tie(a.distance, a.unit) < std::tie(b.distance, b.unit);
    };
    if (k_ == 1) {
      *out = *std::min_element(finalists_.begin(), finalists_.end(), nearer);
    } else {
      std::partial_sort_copy(finalists_.begin(), finalists_.end(), out, out + k_, nearer);
    }
  }

  int64_t estimates() const { return estimates_; }
  int64_t exact_distances() const { return exact_distances_; }

 private:
  struct Entry {
    int32_t unit;
    float low;
  };

  double Exact(int32_t unit) {
    ++exact_distances_;
    return ExactDistance(frame_.measure(), row_, &codebook_(unit, 0), codebook_.cols());
  }

  ScoreRange RangeOf(int32_t unit) {
    if (!frame_.squared()) {
      const auto score = static_cast<float>(std::min<double>(Exact(unit), kNoLimit / 2));
      return {score * (1 - 1e-6F) - 1e-30F, score * (1 + 1e-6F) + 1e-30F};
    }
    ++estimates_;
    const Metric metric = frame_.measure().metric;
    const float* values = &codebook_(unit, 0);
    const float* scales = frame_.scales().data();
    return plain_ ? EstimateScore<true>(metric, row_, values, scales, codebook_.cols())
                  : EstimateScore<false>(metric, row_, values, scales, codebook_.cols());
  }

  const Frame& frame_;
  MatrixView codebook_;
  int k_;
  const float* row_ = nullptr;
  bool plain_ = true;
  std::vector<Entry> entries_;
  std::vector<float> highs_;  // A heap of the k lowest upper bounds.
  std::vector<Match> finalists_;
  int64_t estimates_ = 0;
  int64_t exact_distances_ = 0;
};

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
