// Vectors with a row in each lane, compiled once for each SIMD target.
#if defined(SOM_SEARCH_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_SEARCH_LANES_INL_H_
#undef SOM_SEARCH_LANES_INL_H_
#else
#define SOM_SEARCH_LANES_INL_H_
#endif

#include "core/search/lengths-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

using IntTag = hn::RebindToSigned<FloatTag>;
using Ints = hn::Vec<IntTag>;
using LaneMask = hn::Mask<FloatTag>;

inline constexpr int kLanes = hn::MaxLanes(FloatTag());

HWY_INLINE Floats Splat(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE bool Any(LaneMask lanes) { return !hn::AllFalse(FloatTag(), lanes); }

// A vector in memory, with a value for each row of a group.
struct alignas(4 * kLanes) Lanes {
  HWY_INLINE Floats Get() const { return hn::Load(FloatTag(), values); }
  HWY_INLINE void Set(Floats vector) { hn::Store(vector, FloatTag(), values); }

  float values[kLanes];
};

// Calls put(j, the j-th values of all get(i)), for j below kLanes.
template <class Get, class Put>
HWY_INLINE void Transpose(Get get, Put put) {
  Floats vectors[kLanes];
  SOM_UNROLL for (int i = 0; i < kLanes; ++i) vectors[i] = get(i);
#if HWY_TARGET != HWY_SCALAR
  SOM_UNROLL for (int round = 1; round < kLanes; round *= 2) {
    Floats next[kLanes];
    SOM_UNROLL for (int i = 0; i < kLanes / 2; ++i) {
      next[i] = hn::ConcatEven(FloatTag(), vectors[2 * i + 1], vectors[2 * i]);
      next[i + kLanes / 2] = hn::ConcatOdd(FloatTag(), vectors[2 * i + 1], vectors[2 * i]);
    }
    SOM_UNROLL for (int i = 0; i < kLanes; ++i) vectors[i] = next[i];
  }
#endif
  SOM_UNROLL for (int j = 0; j < kLanes; ++j) put(j, vectors[j]);
}

HWY_INLINE unsigned MaskBits(LaneMask lanes) {
  uint8_t bytes[8] = {};
  hn::StoreMaskBits(FloatTag(), lanes, bytes);
  return bytes[0] | bytes[1] << 8;
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
