#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

// The likes of -12.345, which most cells are, read without a branch on their length or sign.
namespace som {

inline constexpr int kPlainDecimalReach = 16;

struct PlainDecimal {
  size_t size = 0;  // In bytes. 0 leaves the text to a general parser.
  double value = 0;
};

#ifdef __x86_64__

// Reads a minus, digits, `decimal_mark` and more digits, of which only the first digits must be
// there. Looks at kPlainDecimalReach bytes from `text`, and gives up if the number fills them.
// The result is correctly rounded: it is the quotient of two integers that float64 holds exactly.
inline PlainDecimal ParsePlainDecimal(const char* text, char decimal_mark) {
  static constexpr std::array<double, 16> kScales = {1e15, 1e14, 1e13, 1e12, 1e11, 1e10, 1e9, 1e8,
                                                     1e7,  1e6,  1e5,  1e4,  1e3,  1e2,  1e1, 1e0};
  static constexpr std::array<double, 2> kSigns = {1, -1};
  static constexpr std::array<int64_t, 4> kOnesThenZeros = {-1, -1, 0, 0};
  const auto load = [](const char* at) {
    return _mm_loadu_si128(reinterpret_cast<const __m128i*>(at));
  };
  const auto lanes_before = [&](size_t lane) {
    return load(reinterpret_cast<const char*>(kOnesThenZeros.data()) + kPlainDecimalReach - lane);
  };

  const __m128i bytes = load(text);
  const __m128i is_other = _mm_or_si128(_mm_cmplt_epi8(bytes, _mm_set1_epi8('0')),
                                        _mm_cmpgt_epi8(bytes, _mm_set1_epi8('9')));
  const uint32_t minus = text[0] == '-';
  const uint32_t stops = (_mm_movemask_epi8(is_other) ^ minus) | ~0U << kPlainDecimalReach;
  const uint32_t marks = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(decimal_mark)));
  const uint32_t whole_end = std::countr_zero(stops);
  const uint32_t end = std::countr_zero(stops ^ (stops & -stops & marks));
  if (whole_end == minus || end >= kPlainDecimalReach) return {};

  // The whole part moves one lane on, over the mark, and zeros fill up to 15 digits.
  __m128i digits = _mm_andnot_si128(is_other, _mm_sub_epi8(bytes, _mm_set1_epi8('0')));
  digits = _mm_and_si128(digits, lanes_before(end));
  const __m128i whole = _mm_and_si128(digits, lanes_before(whole_end));
  digits = _mm_or_si128(_mm_slli_si128(whole, 1), _mm_xor_si128(digits, whole));

  // Neighbours join into numbers of 2, 4, 8 and 16 digits.
  const __m128i twos = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)), 8);
  const __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(1 << 16 | 100));
  const int64_t eights = _mm_cvtsi128_si64(
      _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10'000)));
  const int64_t all = (eights & 0xFFFF'FFFF) * 100'000'000 + (eights >> 32);
  return {end, static_cast<double>(all) / kScales[whole_end] * kSigns[minus]};
}

#else

inline PlainDecimal ParsePlainDecimal(const char* /*text*/, char /*decimal_mark*/) { return {}; }

#endif

}  // namespace som
