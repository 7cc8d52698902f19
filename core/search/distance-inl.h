// The exact distance, compiled once for each SIMD target.
#if defined(SOM_SEARCH_DISTANCE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_SEARCH_DISTANCE_INL_H_
#undef SOM_SEARCH_DISTANCE_INL_H_
#else
#define SOM_SEARCH_DISTANCE_INL_H_
#endif

#include <algorithm>
#include <array>
#include <cmath>

#include "core/math/simd-inl.h"
#include "core/search/measure.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// The order of summation: column j adds to strand j % 8, in rising order and never fused with its
// multiplication; then strand i takes i + 4, then i + 2, then i + 1.
inline constexpr int64_t kStrands = 8;
using StrandTag = hn::CappedTag<double, kStrands>;
using StrandVec = hn::Vec<StrandTag>;
using Strands = std::array<double, kStrands>;

// Folds term(x, w, mask) into the strands with `combine`. A missing value gives a NaN term, which
// counts as 0.
template <class Term, class Combine>
HWY_INLINE double FoldColumns(const Measure& measure, const float* row, const float* unit,
                              int64_t count, Term term, Combine combine) {
  const StrandTag tag;
  const hn::Rebind<float, StrandTag> narrow;
  const int64_t lanes = hn::Lanes(tag);
  const double* mask = measure.mask.empty() ? nullptr : measure.mask.data();
  HWY_ALIGN Strands strands;
  for (int64_t first = 0; first < kStrands; first += lanes) {
    StrandVec total = hn::Zero(tag);
    const auto add = [&](auto x, auto w, StrandVec weight) HWY_ATTR {
      const StrandVec value = term(hn::PromoteTo(tag, x), hn::PromoteTo(tag, w), weight);
      total = combine(total, hn::IfThenZeroElse(hn::IsNaN(value), value));
    };
    int64_t j = first;
    for (; j + lanes <= count; j += kStrands) {
      add(hn::LoadU(narrow, row + j), hn::LoadU(narrow, unit + j),
          mask ? hn::LoadU(tag, mask + j) : hn::Set(tag, 1.0));
    }
    if (j < count) {
      add(LoadFirst(narrow, row + j, count - j), LoadFirst(narrow, unit + j, count - j),
          mask ? LoadFirst(tag, mask + j, count - j) : hn::Set(tag, 1.0));
    }
    hn::Store(total, tag, strands.data() + first);
  }
  const hn::CappedTag<double, 1> one;
  const auto at = [&](int i) HWY_ATTR {
    return combine(hn::Set(one, strands[i]), hn::Set(one, strands[i + 4]));
  };
  return hn::GetLane(combine(combine(at(0), at(2)), combine(at(1), at(3))));
}

inline double ExactDistance(const Measure& measure, const float* row, const float* unit,
                            int64_t count) {
  using V = StrandVec;
  const auto sum = [&](auto term) HWY_ATTR {
    return FoldColumns(measure, row, unit, count, term,
                       [](auto a, auto b) HWY_ATTR { return a + b; });
  };
  const auto gap = [](V x, V w, V mask) HWY_ATTR { return hn::Abs(x - w) * mask; };
  switch (measure.metric) {
    case Metric::kEuclidean:
      return std::sqrt(sum([](V x, V w, V mask) HWY_ATTR { return (x - w) * (x - w) * mask; }));
    case Metric::kManhattan:
      return sum(gap);
    case Metric::kChebyshev:
      return FoldColumns(measure, row, unit, count, gap,
                         [](auto a, auto b) HWY_ATTR { return hn::Max(a, b); });
    case Metric::kCosine:
      break;
  }
  const double dot = sum([](V x, V w, V mask) HWY_ATTR { return x * w * mask; });
  const double row_norm = sum([](V x, V /*w*/, V mask) HWY_ATTR { return x * x * mask; });
  // x - x is 0 where the row has a value and NaN where it has none.
  const double unit_norm =
      sum([](V x, V w, V mask) HWY_ATTR { return (hn::Sub(x, x) + w) * w * mask; });
  if (row_norm == 0 || unit_norm == 0) return 1;
  return std::max(0.0, 1 - dot / std::sqrt(row_norm * unit_norm));
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
