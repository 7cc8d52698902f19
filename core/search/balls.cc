#include "core/search/balls.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/search/balls.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "core/search/lengths-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// The distance for a computed score between vectors near one of this `length`. It allows for the
// rounding of the sums, for that of placing the vectors, and for underflow.
HWY_INLINE float SafeDistance(Metric metric, float score, float length, int64_t columns) {
  if (metric == Metric::kEuclidean || metric == Metric::kCosine) {
    score = std::sqrt(score);
    length = std::sqrt(length);
  }
  return score * (1 + (columns + 32) * 0x1p-24F) + length * 1e-6F + 1e-14F;
}

float Enclose(Metric metric, MatrixView vectors, std::span<float> center) {
  const FloatTag tag;
  for (int64_t j = 0; j < vectors.cols(); j += hn::Lanes(tag)) {
    Floats sum = hn::Zero(tag);
    for (int64_t i = 0; i < vectors.rows(); ++i) sum += hn::Load(tag, &vectors(i, j));
    hn::Store(sum * hn::Set(tag, 1.0F / vectors.rows()), tag, &center[j]);
  }
  float farthest = 0;
  for (int64_t i = 0; i < vectors.rows(); ++i) {
    farthest = std::max(farthest, ScoreBetween(metric, vectors.row(i), center));
  }
  return SafeDistance(metric, farthest, Length(metric, center), vectors.cols());
}

float Longest(Metric metric, MatrixView before, MatrixView after) {
  float move = 0;
  float length = 0;
  for (int64_t i = 0; i < after.rows(); ++i) {
    move = std::max(move, ScoreBetween(metric, before.row(i), after.row(i)));
    length = std::max(length, Length(metric, after.row(i)));
  }
  return SafeDistance(metric, move, length, after.cols());
}

void Split(MatrixView vectors, std::span<int32_t> members, int64_t count) {
  const auto score = [&](int32_t a, int32_t b) HWY_ATTR {
    const float value = ScoreBetween(Metric::kEuclidean, vectors.row(a), vectors.row(b));
    return value < 1e37F ? value : 1e37F;
  };
  // Two members that are far apart span the direction to split along.
  const auto farthest_from = [&](int32_t from) HWY_ATTR {
    std::pair<float, int32_t> farthest{-1, from};
    for (size_t i = 0; i < members.size(); i += 1 + members.size() / 64) {
      farthest = std::max(farthest, {score(members[i], from), members[i]});
    }
    return farthest.second;
  };
  const int32_t one_end = farthest_from(members[0]);
  const int32_t other_end = farthest_from(one_end);

  std::vector<std::pair<float, int32_t>> along(members.size());
  for (size_t i = 0; i < members.size(); ++i) {
    along[i] = {score(members[i], one_end) - score(members[i], other_end), members[i]};
  }
  std::nth_element(along.begin(), along.begin() + count, along.end());
  for (size_t i = 0; i < members.size(); ++i) members[i] = along[i].second;
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace som {

HWY_EXPORT(Enclose);
HWY_EXPORT(Longest);
HWY_EXPORT(Split);

float LongestMove(Metric metric, MatrixView before, MatrixView after) {
  return HWY_DYNAMIC_DISPATCH(Longest)(metric, before, after);
}

float EncloseInBall(Metric metric, MatrixView vectors, std::span<float> center) {
  return HWY_DYNAMIC_DISPATCH(Enclose)(metric, vectors, center);
}

void SplitInTwo(MatrixView vectors, std::span<int32_t> members, int64_t count) {
  HWY_DYNAMIC_DISPATCH(Split)(vectors, members, count);
}

}  // namespace som
#endif
