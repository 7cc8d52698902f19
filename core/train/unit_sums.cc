#include "core/train/unit_sums.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/train/unit_sums.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "core/math/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

HWY_INLINE void MoveRow(const SumsFormat& format, const float* row, double weight, int64_t* from,
                        int64_t* to) {
  const int64_t features = format.features();
  const double* scales = format.value_scales.data();
  const bool weight_per_feature = format.weight_per_feature;
  const auto mass = static_cast<int64_t>(weight * format.weight_scale);

  const auto move_values = [&](auto tag, int64_t j) HWY_ATTR {
    using Tag = decltype(tag);
    const hn::Rebind<int64_t, Tag> whole;
    const auto move = [&](auto amount, int64_t column) HWY_ATTR {
      hn::StoreU(hn::LoadU(whole, to + column) + amount, whole, to + column);
      if (from) hn::StoreU(hn::LoadU(whole, from + column) - amount, whole, from + column);
    };
    const auto value = hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, Tag>(), row + j));
    const auto missing = hn::IsNaN(value);
    const auto term = value * hn::Set(tag, weight) * hn::LoadU(tag, scales + j);
    move(hn::ConvertTo(whole, hn::IfThenZeroElse(missing, term)), j);
    if (weight_per_feature) {
      move(hn::IfThenZeroElse(hn::RebindMask(whole, missing), hn::Set(whole, mass)), features + j);
    }
  };
  ForEachVector<double>(features, move_values);

  if (weight_per_feature) return;
  // Unsigned, since one thread's share of the sums may wrap around.
  to[features] += static_cast<uint64_t>(mass);
  if (from) from[features] -= static_cast<uint64_t>(mass);
}

void MoveAll(const SumsFormat& format, std::span<const double> weights, std::span<const Move> moves,
             MatrixSpan<int64_t> sums) {
  constexpr int64_t kAhead = 24;
  const size_t bytes = std::min<int64_t>(format.features(), 64) * sizeof(float);
  for (int64_t i = -kAhead; i < std::ssize(moves); ++i) {
    if (i + kAhead < std::ssize(moves)) PrefetchBytes(moves[i + kAhead].values, bytes);
    if (i < 0) continue;
    const auto [row, values, from, to] = moves[i];
    MoveRow(format, values, weights.empty() ? 1 : weights[row],
            from == kNoUnit ? nullptr : &sums(from, 0), &sums(to, 0));
  }
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace som {
namespace {

// The largest power of two that keeps `total` below 2^62.
double ScaleFor(double total) {
  return total > 0 ? std::ldexp(1.0, std::min(1000, 61 - std::ilogb(total))) : 1.0;
}

}  // namespace

SumsFormat::SumsFormat(const ColumnSummary& summary)
    : value_scales(summary.weighted_magnitude.size()),
      weight_scale(ScaleFor(summary.total_weight)),
      weight_per_feature(summary.has_missing) {
  std::ranges::transform(summary.weighted_magnitude, value_scales.begin(), ScaleFor);
}

HWY_EXPORT(MoveAll);

void MoveRows(const SumsFormat& format, std::span<const double> weights,
              std::span<const Move> moves, MatrixSpan<int64_t> sums) {
  HWY_DYNAMIC_DISPATCH(MoveAll)(format, weights, moves, sums);
}

}  // namespace som
#endif
