// What the kernels share, compiled once for each SIMD target.
#if defined(SOM_MATH_SIMD_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SOM_MATH_SIMD_INL_H_
#undef SOM_MATH_SIMD_INL_H_
#else
#define SOM_MATH_SIMD_INL_H_
#endif

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "hwy/cache_control.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A product's block of accumulators has to fit the registers: 32 with AVX-512, else 16.
inline constexpr int kBlockRows = 6;
inline constexpr int kBlockVectors = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3 ? 4 : 2;

// The first `count` values, at most a vector of them, and zeros in the other lanes.
template <class D>
HWY_INLINE hn::Vec<D> LoadFirst(D tag, const hn::TFromD<D>* values, int64_t count) {
#if HWY_MEM_OPS_MIGHT_FAULT
  if (count >= static_cast<int64_t>(hn::Lanes(tag))) return hn::LoadU(tag, values);
  HWY_ALIGN hn::TFromD<D> lanes[hn::MaxLanes(tag)] = {};
  std::copy_n(values, count, lanes);
  return hn::Load(tag, lanes);
#else
  return hn::MaskedLoad(hn::FirstN(tag, std::min<int64_t>(count, hn::Lanes(tag))), tag, values);
#endif
}

HWY_INLINE void PrefetchBytes(const void* first, size_t bytes) {
  const char* data = static_cast<const char*>(first);
  for (size_t at = 0; at < bytes; at += 64) hwy::Prefetch(data + at);
  hwy::Prefetch(data + bytes - 1);
}

// Calls body(tag, j) for vectors that cover [0, count) exactly: full ones, then ever smaller ones.
template <typename T, size_t kMost = 64 / sizeof(T), class Body>
HWY_INLINE void ForEachVector(int64_t count, Body body, int64_t j = 0) {
  const hn::CappedTag<T, kMost> tag;
  constexpr int64_t kLanes = hn::MaxLanes(tag);
  for (; j + kLanes <= count; j += kLanes) body(tag, j);
  if constexpr (kLanes > 1) ForEachVector<T, kLanes / 2>(count, body, j);
}

// Calls body(first, n) on runs that cover [0, count): as many of kMost as fit, then one shorter.
// n is a std::integral_constant, so that the body's loops unroll into registers.
template <int kMost, class Body>
HWY_INLINE void ForEachRun(int64_t count, Body body, int64_t first = 0) {
  for (; first + kMost <= count; first += kMost) body(first, std::integral_constant<int, kMost>{});
  if constexpr (kMost > 1) ForEachRun<kMost - 1>(count, body, first);
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#ifndef SOM_UNROLL
#define SOM_UNROLL _Pragma("GCC unroll 16")
#endif

#endif
