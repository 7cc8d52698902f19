#include "core/train/sweep.h"

#include <bit>
#include <cmath>

#include "core/base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/train/sweep.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "core/math/simd-inl.h"

#if HWY_ARCH_X86
#include <xmmintrin.h>
#endif

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {
namespace {

using Tag = hn::CappedTag<float, kUnitGroup>;
using Vec = hn::Vec<Tag>;

// Some vectors of units within a tile.
struct Run {
  float* values;
  int64_t stride;
  int64_t first_unit;
};

HWY_INLINE Vec CosineScore(Vec dot, Vec norm, Vec floor) {
  const Tag tag;
  const auto sure = hn::And(norm > hn::Set(tag, 1e-20F), norm < hn::Set(tag, 1e36F));
  return floor + hn::IfThenElseZero(sure, hn::Set(tag, 2.0F) - dot / hn::Sqrt(norm));
}

template <Metric kMetric, bool kGeneral, bool kMoves, int kVectors>
HWY_INLINE void SweepRun(const Sweep& shared, Run run) {
  const Sweep sweep = shared;  // A copy, which the stores below cannot be taken to change.
  const Tag tag;
  const int64_t lanes = hn::Lanes(tag);
  Vec pulls[kVectors];
  Vec sums[kVectors];
  Vec norms[kVectors];
  SOM_UNROLL for (int v = 0; v < kVectors; ++v) {
    pulls[v] = hn::Load(tag, sweep.pulls + run.first_unit + v * lanes);
    sums[v] = norms[v] = hn::Zero(tag);
  }
  float* values = run.values;
  for (int64_t j = 0; j < sweep.features; ++j, values += run.stride) {
    const Vec toward = hn::Set(tag, sweep.toward[j]);
    const Vec next = hn::Set(tag, sweep.next[j]);
    const auto at = [&](const float* each)
                        HWY_ATTR { return kGeneral ? hn::Set(tag, each[j]) : hn::Zero(tag); };
    const Vec known = at(sweep.known);
    const Vec scale = at(sweep.scales);
    const Vec lowest = at(sweep.lowest);
    const Vec highest = at(sweep.highest);
    const auto scaled = [&](Vec value) HWY_ATTR { return kGeneral ? value * scale : value; };
    SOM_UNROLL for (int v = 0; v < kVectors; ++v) {
      Vec unit = hn::Load(tag, values + v * lanes);
      if constexpr (kMoves) {
        unit = hn::MulAdd(kGeneral ? pulls[v] * known : pulls[v], toward - unit, unit);
        if constexpr (kGeneral) unit = hn::Min(hn::Max(unit, lowest), highest);
        hn::Store(unit, tag, values + v * lanes);
      }
      const Vec term = scaled(kMetric == Metric::kCosine ? unit : next - unit);
      if constexpr (kMetric == Metric::kEuclidean) {
        sums[v] = hn::MulAdd(term, term, sums[v]);
      } else if constexpr (kMetric == Metric::kManhattan) {
        sums[v] = sums[v] + hn::Abs(term);
      } else if constexpr (kMetric == Metric::kChebyshev) {
        sums[v] = hn::Max(sums[v], hn::Abs(term));
      } else {
        sums[v] = hn::MulAdd(term, scaled(next), sums[v]);
        norms[v] = hn::MulAdd(term, term, norms[v]);
      }
    }
  }
  SOM_UNROLL for (int v = 0; v < kVectors; ++v) {
    const int64_t unit = run.first_unit + v * lanes;
    const Vec floor = hn::Load(tag, sweep.floors + unit);
    hn::Store(kMetric == Metric::kCosine ? CosineScore(sums[v], norms[v], floor) : sums[v] + floor,
              tag, sweep.scores + unit);
  }
}

// Units that do not move are only read.
template <Metric kMetric, bool kGeneral, int kVectors>
HWY_INLINE void MoveAndScore(const Sweep& sweep, Run run) {
  const Tag tag;
  Vec any = hn::Zero(tag);
  SOM_UNROLL for (int v = 0; v < kVectors; ++v) {
    any = hn::Or(any, hn::Load(tag, sweep.pulls + run.first_unit + v * hn::Lanes(tag)));
  }
  if (hn::AllTrue(tag, any == hn::Zero(tag))) {
    SweepRun<kMetric, kGeneral, false, kVectors>(sweep, run);
  } else {
    SweepRun<kMetric, kGeneral, true, kVectors>(sweep, run);
  }
}

template <Metric kMetric, bool kGeneral>
HWY_NOINLINE void SweepAs(const Sweep& sweep, int64_t begin, int64_t end, bool backwards) {
  const int64_t lanes = hn::Lanes(Tag());
  for (int64_t i = begin; i < end; ++i) {
    const int64_t first = (backwards ? begin + end - 1 - i : i) * kTileUnits;
    const int64_t width = std::min(kTileUnits, sweep.units - first);
    float* tile = sweep.tiles + first * sweep.features;
    int64_t done = 0;
    for (; done + 4 * lanes <= width; done += 4 * lanes) {
      MoveAndScore<kMetric, kGeneral, 4>(sweep, {tile + done, width, first + done});
    }
    for (; done < width; done += lanes) {
      MoveAndScore<kMetric, kGeneral, 1>(sweep, {tile + done, width, first + done});
    }
  }
}

template <Metric kMetric>
constexpr std::array kSweepsOf = {SweepAs<kMetric, false>, SweepAs<kMetric, true>};

}  // namespace

void SweepKernel(const Sweep& sweep, int64_t begin, int64_t end, bool backwards) {
  static constexpr std::array kSweeps = {kSweepsOf<Metric::kEuclidean>,
                                         kSweepsOf<Metric::kManhattan>,
                                         kSweepsOf<Metric::kChebyshev>, kSweepsOf<Metric::kCosine>};
  kSweeps[static_cast<int>(sweep.metric)][sweep.known != nullptr](sweep, begin, end, backwards);
}

void SplitGapsKernel(std::span<const float> row, const float* scales, float* values, float* known,
                     float* masked_scales) {
  const Tag tag;
  for (int64_t j = 0; j < std::ssize(row); j += hn::Lanes(tag)) {
    const Vec value = LoadFirst(tag, row.data() + j, std::ssize(row) - j);
    const auto gap = hn::IsNaN(value);
    hn::Store(hn::IfThenZeroElse(gap, value), tag, values + j);
    hn::Store(hn::IfThenZeroElse(gap, hn::Set(tag, 1.0F)), tag, known + j);
    hn::Store(hn::IfThenZeroElse(gap, hn::Load(tag, scales + j)), tag, masked_scales + j);
  }
}

// The units are dealt into at least `count` groups, each of which has a score up to the bound.
float ScoreBoundKernel(std::span<const float> scores, int64_t count) {
  const Tag tag;
  const int64_t lanes = hn::Lanes(tag);
  const int64_t groups = RoundUp(count, lanes);
  Vec bound = hn::Zero(tag);
  for (int64_t group = 0; group < groups; group += lanes) {
    Vec least = hn::Load(tag, scores.data() + group);
    for (int64_t unit = group + groups; unit < std::ssize(scores); unit += groups) {
      least = hn::Min(least, hn::Load(tag, scores.data() + unit));
    }
    bound = hn::Max(bound, least);
  }
  return hn::GetLane(count == 1 ? hn::MinOfLanes(tag, bound) : hn::MaxOfLanes(tag, bound));
}

int64_t CollectScoresKernel(std::span<const float> scores, float limit, uint64_t* keys) {
  const Tag tag;
  int64_t count = 0;
  for (size_t first = 0; first < scores.size(); first += hn::Lanes(tag)) {
    std::array<uint8_t, 8> bytes{};
    hn::StoreMaskBits(tag, hn::Load(tag, scores.data() + first) <= hn::Set(tag, limit),
                      bytes.data());
    for (uint32_t bits = bytes[0] | bytes[1] << 8; bits != 0; bits &= bits - 1) {
      const size_t unit = first + std::countr_zero(bits);
      keys[count++] = uint64_t{std::bit_cast<uint32_t>(scores[unit])} << 32 | unit;
    }
  }
  return count;
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace som {

HWY_EXPORT(SweepKernel);
HWY_EXPORT(SplitGapsKernel);
HWY_EXPORT(ScoreBoundKernel);
HWY_EXPORT(CollectScoresKernel);

void SweepTiles(const Sweep& sweep, int64_t begin, int64_t end, bool backwards) {
#if HWY_ARCH_X86
  // Sparse rows pull units ever closer to 0, and many processors crawl through denormal numbers.
  const unsigned mode = _mm_getcsr();
  _mm_setcsr(mode | _MM_FLUSH_ZERO_ON);
#endif
  HWY_DYNAMIC_DISPATCH(SweepKernel)(sweep, begin, end, backwards);
#if HWY_ARCH_X86
  _mm_setcsr(mode);
#endif
}

void SplitGaps(std::span<const float> row, const float* scales, float* values, float* known,
               float* masked_scales) {
  HWY_DYNAMIC_DISPATCH(SplitGapsKernel)(row, scales, values, known, masked_scales);
}

float ScoreBound(std::span<const float> scores, int64_t count) {
  return HWY_DYNAMIC_DISPATCH(ScoreBoundKernel)(scores, count);
}

int64_t CollectScores(std::span<const float> scores, float limit, uint64_t* keys) {
  return HWY_DYNAMIC_DISPATCH(CollectScoresKernel)(scores, limit, keys);
}

}  // namespace som
#endif
