#include "core/math/column_summary.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/base/parallel.h"
#include "core/math/gemm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/math/column_summary.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "core/math/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

// `totals` has padded rows for the count, sum, least, most and weighted magnitude.
void AddToTotals(MatrixView rows, const double* weights, MatrixSpan<double> totals) {
  const hn::CappedTag<double, 8> tag;
  const hn::Rebind<float, decltype(tag)> narrow;
  constexpr int64_t kRowsInCache = 32;
  for (int64_t first = 0; first < rows.rows(); first += kRowsInCache) {
    const int64_t last = std::min(rows.rows(), first + kRowsInCache);
    for (int64_t j = 0; j < rows.cols(); j += hn::Lanes(tag)) {
      auto count = hn::Load(tag, &totals(0, j));
      auto sum = hn::Load(tag, &totals(1, j));
      auto least = hn::Load(tag, &totals(2, j));
      auto most = hn::Load(tag, &totals(3, j));
      auto magnitude = hn::Load(tag, &totals(4, j));
      for (int64_t i = first; i < last; ++i) {
        hwy::Prefetch(&rows(std::min(i + kRowsInCache, rows.rows() - 1), j));
        const auto value = hn::PromoteTo(tag, LoadFirst(narrow, &rows(i, j), rows.cols() - j));
        const auto missing = hn::IsNaN(value);
        const auto known = hn::IfThenZeroElse(missing, value);
        count += hn::IfThenZeroElse(missing, hn::Set(tag, 1.0));
        sum += known;
        least = hn::IfThenElse(value < least, value, least);
        most = hn::IfThenElse(value > most, value, most);
        magnitude += hn::Abs(known) * hn::Set(tag, weights ? weights[i] : 1.0);
      }
      hn::Store(count, tag, &totals(0, j));
      hn::Store(sum, tag, &totals(1, j));
      hn::Store(least, tag, &totals(2, j));
      hn::Store(most, tag, &totals(3, j));
      hn::Store(magnitude, tag, &totals(4, j));
    }
  }
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace som {

HWY_EXPORT(AddToTotals);

ColumnSummary SummarizeColumns(MatrixView rows, std::span<const double> weights) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const int64_t cols = rows.cols();
  const int64_t block = std::max<int64_t>(1024, CeilDiv(rows.rows(), 256));
  std::vector<MatrixOf<double>> parts(CeilDiv(rows.rows(), block));
  ParallelFor(rows.rows(), block, [&](int64_t begin, int64_t end) {
    MatrixOf<double>& totals = parts[begin / block] = {5, PaddedWidth<double>(cols)};
    std::ranges::fill(totals.row(2), kInfinity);
    std::ranges::fill(totals.row(3), -kInfinity);
    const double* first_weight = weights.empty() ? nullptr : &weights[begin];
    HWY_DYNAMIC_DISPATCH(AddToTotals)(rows.Slice(begin, end), first_weight, totals.span());
  });

  const std::vector<double> zeros(cols);
  ColumnSummary summary{zeros, zeros, zeros, zeros, zeros};
  for (int64_t j = 0; j < cols; ++j) {
    double sum = 0;
    double least = kInfinity;
    double most = -kInfinity;
    for (const MatrixOf<double>& part : parts) {
      summary.count[j] += part(0, j);
      sum += part(1, j);
      least = std::min(least, part(2, j));
      most = std::max(most, part(3, j));
      summary.weighted_magnitude[j] += part(4, j);
    }
    summary.has_missing |= summary.count[j] < rows.rows();
    if (summary.count[j] == 0) continue;
    summary.mean[j] = std::clamp(sum / summary.count[j], least, most);
    summary.least[j] = least;
    summary.most[j] = most;
  }
  summary.total_weight =
      weights.empty() ? rows.rows() : std::accumulate(weights.begin(), weights.end(), 0.0);
  return summary;
}

}  // namespace som
#endif
