// Lengths of placed vectors, compiled once for each SIMD target.
#if defined(SOM_SEARCH_LENGTHS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_SEARCH_LENGTHS_INL_H_
#undef SOM_SEARCH_LENGTHS_INL_H_
#else
#define SOM_SEARCH_LENGTHS_INL_H_
#endif

#include <span>

#include "core/math/simd-inl.h"
#include "core/search/measure.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// At most a cache line, so it divides the width of padded rows and of tiles.
using FloatTag = hn::CappedTag<float, 16>;
using Floats = hn::Vec<FloatTag>;

// The score of the vector whose padded values are value(j). Where it is not squared, NaN is a gap.
template <class Value>
HWY_INLINE float LengthOf(Metric metric, int64_t width, Value value) {
  const FloatTag tag;
  const int64_t lanes = hn::Lanes(tag);
  Floats total = hn::Zero(tag);
  if (metric == Metric::kEuclidean || metric == Metric::kCosine) {
    Floats other = total;
    int64_t j = 0;
    for (; j + lanes < width; j += 2 * lanes) {
      total = hn::MulAdd(value(j), value(j), total);
      other = hn::MulAdd(value(j + lanes), value(j + lanes), other);
    }
    if (j < width) total = hn::MulAdd(value(j), value(j), total);
    return hn::GetLane(hn::SumOfLanes(tag, total + other));
  }
  const bool sum = metric == Metric::kManhattan;
  for (int64_t j = 0; j < width; j += lanes) {
    const Floats size = hn::IfThenZeroElse(hn::IsNaN(value(j)), hn::Abs(value(j)));
    total = sum ? total + size : hn::Max(total, size);
  }
  return hn::GetLane(sum ? hn::SumOfLanes(tag, total) : hn::MaxOfLanes(tag, total));
}

HWY_INLINE float Length(Metric metric, std::span<const float> placed) {
  return LengthOf(metric, std::ssize(placed),
                  [&](int64_t j) HWY_ATTR { return hn::Load(FloatTag(), &placed[j]); });
}

HWY_INLINE float ScoreBetween(Metric metric, std::span<const float> a, std::span<const float> b) {
  return LengthOf(metric, std::ssize(a), [&](int64_t j) HWY_ATTR {
    return hn::Load(FloatTag(), &a[j]) - hn::Load(FloatTag(), &b[j]);
  });
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
