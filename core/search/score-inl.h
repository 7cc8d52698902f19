// The scoring kernel, compiled once for each SIMD target.
#if defined(SOM_SEARCH_SCORE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_SEARCH_SCORE_INL_H_
#undef SOM_SEARCH_SCORE_INL_H_
#else
#define SOM_SEARCH_SCORE_INL_H_
#endif

#include <span>

#include "core/search/group-inl.h"
#include "core/search/tile_tree.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// A group's scores against one tile, without the rows' bases.
struct TileScores {
  Lanes lowest;
  Lanes slots[kTile];
};

// An arithmetic folds a word of the rows and one of a slot into a sum, and makes that a score.
struct Float32Product {
  static HWY_INLINE Floats Step(Floats rows, const float& word, Floats sum) {
    return hn::MulAdd(rows, Splat(word), sum);
  }
  static HWY_INLINE Floats Score(Floats sum, Floats row_factors, float /*scale*/, float base) {
    return hn::MulAdd(sum, row_factors, Splat(base));
  }
};

struct Int16Product {
  static HWY_INLINE Floats Step(Floats rows, const float& word, Floats sum) {
#if HWY_TARGET == HWY_AVX3_DL
    // Highway 1.0 checks that the processor has this instruction, but does not offer it.
    asm("vpdpwssd %2%{1to16%}, %1, %0" : "+v"(sum.raw) : "v"(rows.raw), "m"(word));
    return sum;
#else
    const IntTag ints;
    const Ints left = hn::BitCast(ints, rows);
    const Ints right = hn::BitCast(ints, Splat(word));
#if HWY_TARGET == HWY_SCALAR
    const auto low = [](Ints pair) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(pair)); };
    const Ints products(low(left).raw * low(right).raw + (left.raw >> 16) * (right.raw >> 16));
#else
    const hn::Repartition<int16_t, IntTag> halves;
    Ints other = hn::Zero(ints);
    const Ints one = hn::ReorderWidenMulAccumulate(
        ints, hn::BitCast(halves, left), hn::BitCast(halves, right), hn::Zero(ints), other);
    const Ints products = hn::RearrangeToOddPlusEven(one, other);
#endif
    return hn::BitCast(FloatTag(), hn::BitCast(ints, sum) + products);
#endif
  }
  static HWY_INLINE Floats Score(Floats sum, Floats row_factors, float scale, float base) {
    const Floats product = hn::ConvertTo(FloatTag(), hn::BitCast(IntTag(), sum));
    return hn::MulAdd(product * Splat(scale), row_factors, Splat(base));
  }
};

template <Metric kMetric>
struct Differences {
  static HWY_INLINE Floats Step(Floats rows, const float& word, Floats sum) {
    const Floats size = hn::IfThenZeroElse(hn::IsNaN(rows), hn::Abs(rows - Splat(word)));
    return kMetric == Metric::kManhattan ? sum + size : hn::Max(sum, size);
  }
  static HWY_INLINE Floats Score(Floats sum, Floats /*row_factors*/, float /*scale*/, float base) {
    return sum + Splat(base);
  }
};

template <class Arithmetic>
HWY_NOINLINE void ScoreWith(const Tiles& tiles, int64_t words, std::span<const int32_t> list,
                            const Group& group, Lookahead& ahead, TileScores* HWY_RESTRICT out) {
  constexpr int kRun = 4 * kBlockVectors;
  const Floats row_factors = group.scales() * Splat(-2);
  for (const int64_t tile : list) {
    ahead.Fetch(words * 3 / 4);
    Floats lowest[2] = {Splat(kNoScore), Splat(kNoScore)};
    for (int first = 0; first < kTile; first += kRun) {
      const float* slots = tiles.words.data() + tile * words * kTile + first;
      Floats sums[kRun];
      SOM_UNROLL for (Floats& sum : sums) sum = Splat(0);
      int64_t word = 0;
      do {
        const Floats row_words = group.word(word);
        SOM_UNROLL for (int i = 0; i < kRun; ++i) sums[i] =
            Arithmetic::Step(row_words, slots[i], sums[i]);
        slots += kTile;
      } while (++word < words);
      const float* scales = tiles.scales.data() + tile * kTile + first;
      const float* bases = tiles.bases.data() + tile * kTile + first;
      SOM_UNROLL for (int i = 0; i < kRun; ++i) {
        const Floats score = Arithmetic::Score(sums[i], row_factors, scales[i], bases[i]);
        out->slots[first + i].Set(score);
        lowest[i % 2] = hn::Min(lowest[i % 2], score);
      }
    }
    (out++)->lowest.Set(hn::Min(lowest[0], lowest[1]));
  }
}

// A gap was placed on the centre, so it added the square of the slot's value. Takes that out again.
HWY_NOINLINE inline void DiscountGaps(const float* squares, int64_t columns,
                                      std::span<const int32_t> list, std::span<const int32_t> gaps,
                                      TileScores* HWY_RESTRICT out) {
  for (const int64_t tile : list) {
    Floats lowest = Splat(kNoScore);
    for (int first = 0; first < kTile; first += kLanes) {
      const float* table = squares + tile * columns * kTile + first;
      Floats excess[kLanes];  // Of one row each, with the slots in the lanes.
      SOM_UNROLL for (Floats& row : excess) row = Splat(0);
      for (size_t gap = 0; gap < gaps.size(); gap += kLanes) {
        SOM_UNROLL for (int lane = 0; lane < kLanes; ++lane) {
          excess[lane] += hn::Load(FloatTag(), table + gaps[gap + lane] * kTile);
        }
      }
      Transpose([&](int lane) HWY_ATTR { return excess[lane]; },
                [&](int i, Floats amount) HWY_ATTR {
                  const Floats score = out->slots[first + i].Get() - amount;
                  out->slots[first + i].Set(score);
                  lowest = hn::Min(lowest, score);
                });
    }
    (out++)->lowest.Set(lowest);
  }
}

// Scores the group against the listed tiles of one level.
inline void Score(const TileTree& tree, size_t level, std::span<const int32_t> list,
                  const Group& group, Lookahead& ahead, TileScores* out) {
  const Frame& frame = tree.frame();
  const Tiles& tiles = tree.levels()[level];
  const int64_t words = frame.words();
  if (frame.method().precision == Precision::kInt16) {
    ScoreWith<Int16Product>(tiles, words, list, group, ahead, out);
  } else if (frame.squared()) {
    ScoreWith<Float32Product>(tiles, words, list, group, ahead, out);
  } else if (frame.measure().metric == Metric::kManhattan) {
    ScoreWith<Differences<Metric::kManhattan>>(tiles, words, list, group, ahead, out);
  } else {
    ScoreWith<Differences<Metric::kChebyshev>>(tiles, words, list, group, ahead, out);
  }
  if (!group.gap_columns().empty()) {
    DiscountGaps(tree.gap_tables().squares[level].data(), frame.features() + 1, list,
                 group.gap_columns(), out);
  }
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
