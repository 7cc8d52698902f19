#include "core/train/updater.h"

#include <atomic>

#include "core/base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/train/updater.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "core/math/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

void ToDoubles(MatrixSpan<const int64_t> sums, MatrixSpan<double> values) {
  for (int64_t unit = 0; unit < sums.rows(); ++unit) {
    ForEachVector<double>(sums.cols(), [&](auto tag, int64_t j) HWY_ATTR {
      const auto whole = hn::LoadU(hn::RebindToSigned<decltype(tag)>(), &sums(unit, j));
      hn::StoreU(hn::ConvertTo(tag, whole), tag, &values(unit, j));
    });
  }
}

bool Divide(const SumsFormat& format, const ColumnSummary& summary, const double* unscale,
            MatrixSpan<const double> values, MatrixSpan<float> codebook) {
  // Below this a weight has lost its precision to underflow.
  constexpr double kLeastWeight = 1e-290;
  const int64_t features = format.features();
  const bool weight_per_feature = format.weight_per_feature;
  bool changed = false;
  for (int64_t unit = 0; unit < codebook.rows(); ++unit) {
    const double* sums = &values(unit, 0);
    ForEachVector<double>(features, [&](auto tag, int64_t j) HWY_ATTR {
      const hn::Rebind<float, decltype(tag)> narrow;
      const auto weight =
          weight_per_feature ? hn::LoadU(tag, sums + features + j) : hn::Set(tag, sums[features]);
      const auto quotient = hn::LoadU(tag, sums + j) / weight * hn::LoadU(tag, unscale + j);
      // A mean lies within its column's range, and rounding must not take it out.
      const auto mean =
          hn::Clamp(quotient, hn::LoadU(tag, &summary.least[j]), hn::LoadU(tag, &summary.most[j]));
      const auto before = hn::LoadU(narrow, &codebook(unit, j));
      const auto reached = weight >= hn::Set(tag, kLeastWeight);
      const auto after =
          hn::DemoteTo(narrow, hn::IfThenElse(reached, mean, hn::PromoteTo(tag, before)));
      changed |= !hn::AllTrue(narrow, after == before);
      hn::StoreU(after, narrow, &codebook(unit, j));
    });
  }
  return changed;
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace som {

HWY_EXPORT(ToDoubles);
HWY_EXPORT(Divide);

Updater::Updater(const Map& map, const SumsFormat& format, const ColumnSummary& summary)
    : format_(format), summary_(summary), smoother_(map.grid, map.neighborhood, format.width()) {
  for (const double scale : format.value_scales) unscale_.push_back(format.weight_scale / scale);
}

absl::StatusOr<bool> Updater::Update(const UnitSums& sums, double radius,
                                     const std::stop_token& stop, Matrix& codebook) {
  const int64_t block = CeilDiv(1 << 14, sums.cols());
  ParallelFor(sums.rows(), block, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(ToDoubles)
    (sums.view().Slice(begin, end), smoother_.values().Slice(begin, end));
  });
  smoother_.Smooth(radius, stop);
  SOM_RETURN_IF_ERROR(CheckStop(stop));
  std::atomic<bool> changed = false;
  ParallelFor(sums.rows(), block, [&](int64_t begin, int64_t end) {
    const auto divide = HWY_DYNAMIC_DISPATCH(Divide);
    if (divide(format_, summary_, unscale_.data(), smoother_.values().Slice(begin, end),
               codebook.span().Slice(begin, end))) {
      changed = true;
    }
  });
  return changed.load();
}

}  // namespace som
#endif
