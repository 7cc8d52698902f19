// The scoring kernel, compiled once for each SIMD target.
#if defined(SOM_SEARCH_SCORE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_SEARCH_SCORE_INL_H_
#undef SOM_SEARCH_SCORE_INL_H_
#else
#define SOM_SEARCH_SCORE_INL_H_
#endif

#include <array>
#include <bit>
#include <span>

#include "core/search/lengths-inl.h"
#include "core/search/tile_tree.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

using IntTag = hn::RebindToSigned<FloatTag>;
using Ints = hn::Vec<IntTag>;

// Rows are scored this many at a time, so that each word of a tile is loaded once for all of them.
inline constexpr int kGroup = kBlockRows;

struct Group {
  std::array<const uint32_t*, kGroup> words;
  std::array<float, kGroup> scales;
  // Columns that the rows lack, kGroup at a time. A row with fewer names the column of zeros.
  std::span<const int32_t> gaps;
};

HWY_INLINE Floats LoadFloatWords(const uint32_t* words) {
  return hn::BitCast(FloatTag(), hn::Load(hn::RebindToUnsigned<FloatTag>(), words));
}

// An arithmetic folds one word of a row and of each lane into a sum, and turns the sum into the
// score less the row's base.
struct Float32Product {
  using Vec = Floats;
  static HWY_INLINE Vec Zero() { return hn::Zero(FloatTag()); }
  static HWY_INLINE Vec Load(const uint32_t* words) { return LoadFloatWords(words); }
  static HWY_INLINE Vec Broadcast(const uint32_t* word) {
    float value;
    hwy::CopyBytes<sizeof(value)>(word, &value);
    return hn::Set(FloatTag(), value);
  }
  static HWY_INLINE Vec Step(Vec row, Vec lanes, Vec sum) { return hn::MulAdd(row, lanes, sum); }
  static HWY_INLINE Floats Score(Vec sum, float /*row_scale*/, Floats /*scales*/, Floats bases) {
    return hn::MulAdd(sum, hn::Set(FloatTag(), -2), bases);
  }
};

struct Int16Product {
  using Vec = Ints;
  static HWY_INLINE Vec Zero() { return hn::Zero(IntTag()); }
  static HWY_INLINE Vec Load(const uint32_t* words) {
    return hn::BitCast(IntTag(), hn::Load(hn::RebindToUnsigned<FloatTag>(), words));
  }
  static HWY_INLINE Vec Broadcast(const uint32_t* word) {
    return hn::Set(IntTag(), static_cast<int32_t>(*word));
  }
  static HWY_INLINE Vec Step(Vec row, Vec lanes, Vec sum) {
#if HWY_TARGET == HWY_AVX3_DL
    // Highway 1.0 checks that the processor has this instruction, but does not offer it.
    asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(row.raw), "v"(lanes.raw));
    return sum;
#elif HWY_TARGET == HWY_SCALAR
    const auto low = [](Vec word) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(word)); };
    return sum + low(row) * low(lanes) + hn::ShiftRight<16>(row) * hn::ShiftRight<16>(lanes);
#else
    const hn::Repartition<int16_t, IntTag> halves;
    Vec other = Zero();
    const Vec one = hn::ReorderWidenMulAccumulate(IntTag(), hn::BitCast(halves, row),
                                                  hn::BitCast(halves, lanes), Zero(), other);
    return sum + hn::RearrangeToOddPlusEven(one, other);
#endif
  }
  static HWY_INLINE Floats Score(Vec sum, float row_scale, Floats scales, Floats bases) {
    return hn::MulAdd(hn::ConvertTo(FloatTag(), sum) * scales, hn::Set(FloatTag(), -2 * row_scale),
                      bases);
  }
};

template <Metric kMetric>
struct Differences : Float32Product {
  static HWY_INLINE Vec Step(Vec row, Vec lanes, Vec sum) {
    const Vec size = hn::IfThenZeroElse(hn::IsNaN(row), hn::Abs(row - lanes));
    return kMetric == Metric::kManhattan ? sum + size : hn::Max(sum, size);
  }
  static HWY_INLINE Floats Score(Vec sum, float /*row_scale*/, Floats /*scales*/, Floats bases) {
    return sum + bases;
  }
};

// Scores the group against kCount tiles, into `out`, whose rows are `stride` apart.
template <class Arithmetic, int kCount>
HWY_NOINLINE void ScoreRun(const Tiles& tiles, int64_t words, const int32_t* list,
                           const Group& group, float* HWY_RESTRICT out, int64_t stride) {
  const FloatTag tag;
  for (size_t lane = 0; lane < kTile; lane += hn::Lanes(tag)) {
    const uint32_t* tile_words[kCount];
    typename Arithmetic::Vec sums[kGroup][kCount];
    SOM_UNROLL for (int t = 0; t < kCount; ++t) {
      tile_words[t] = tiles.words.data() + list[t] * words * kTile + lane;
      SOM_UNROLL for (auto& row : sums) row[t] = Arithmetic::Zero();
    }
    int64_t word = 0;
    do {
      typename Arithmetic::Vec lanes[kCount];
      SOM_UNROLL for (int t = 0; t < kCount; ++t) {
        lanes[t] = Arithmetic::Load(tile_words[t] + word * kTile);
      }
      SOM_UNROLL for (int r = 0; r < kGroup; ++r) {
        const auto row = Arithmetic::Broadcast(group.words[r] + word);
        SOM_UNROLL for (int t = 0; t < kCount; ++t) {
          sums[r][t] = Arithmetic::Step(row, lanes[t], sums[r][t]);
        }
      }
    } while (++word < words);
    SOM_UNROLL for (int t = 0; t < kCount; ++t) {
      const Floats scales = hn::Load(tag, tiles.scales.data() + list[t] * kTile + lane);
      const Floats bases = hn::Load(tag, tiles.bases.data() + list[t] * kTile + lane);
      SOM_UNROLL for (int r = 0; r < kGroup; ++r) {
        hn::Store(Arithmetic::Score(sums[r][t], group.scales[r], scales, bases), tag,
                  out + r * stride + t * kTile + lane);
      }
    }
  }
}

template <class Arithmetic>
HWY_INLINE void ScoreWith(const Tiles& tiles, int64_t words, std::span<const int32_t> list,
                          const Group& group, float* out) {
  const int64_t stride = std::ssize(list) * kTile;
  ForEachRun<kBlockVectors>(std::ssize(list), [&](int64_t first, auto count) HWY_ATTR {
    ScoreRun<Arithmetic, decltype(count)::value>(tiles, words, &list[first], group,
                                                 out + first * kTile, stride);
  });
}

// A gap was placed on the centre, so it added the square of the lane's value. Takes that out again.
HWY_NOINLINE inline void DiscountGaps(const float* squares, int64_t columns,
                                      std::span<const int32_t> list, const Group& group,
                                      float* HWY_RESTRICT out) {
  const FloatTag tag;
  const int64_t stride = std::ssize(list) * kTile;
  for (int64_t at = 0; at < stride; at += hn::Lanes(tag)) {
    const float* tile = squares + list[at / kTile] * columns * kTile + at % kTile;
    Floats scores[kGroup];
    SOM_UNROLL for (int r = 0; r < kGroup; ++r) scores[r] = hn::Load(tag, out + r * stride + at);
    for (size_t gap = 0; gap < group.gaps.size(); gap += kGroup) {
      SOM_UNROLL for (int r = 0; r < kGroup; ++r) {
        scores[r] -= hn::Load(tag, tile + group.gaps[gap + r] * kTile);
      }
    }
    SOM_UNROLL for (int r = 0; r < kGroup; ++r) hn::Store(scores[r], tag, out + r * stride + at);
  }
}

// For each row of the group, its scores less its base against the listed tiles of one level.
inline MatrixSpan<float> Score(const TileTree& tree, size_t level, std::span<const int32_t> list,
                               const Group& group, float* out) {
  const Frame& frame = tree.frame();
  const Tiles& tiles = tree.levels()[level];
  const int64_t words = frame.words();
  if (frame.method().precision == Precision::kInt16) {
    ScoreWith<Int16Product>(tiles, words, list, group, out);
  } else if (frame.squared()) {
    ScoreWith<Float32Product>(tiles, words, list, group, out);
  } else if (frame.measure().metric == Metric::kManhattan) {
    ScoreWith<Differences<Metric::kManhattan>>(tiles, words, list, group, out);
  } else {
    ScoreWith<Differences<Metric::kChebyshev>>(tiles, words, list, group, out);
  }
  if (!group.gaps.empty()) {
    DiscountGaps(tree.gap_tables().squares[level].data(), frame.features() + 1, list, group, out);
  }
  return {out, kGroup, std::ssize(list) * kTile};
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
