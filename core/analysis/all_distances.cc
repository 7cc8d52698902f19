#include "core/analysis/all_distances.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/all_distances.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "core/math/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {

constexpr int64_t kTileUnits = 32;

using Tag = hn::CappedTag<double, kTileUnits / 4>;
using Vec = hn::Vec<Tag>;

// The squared distances from one row to four vectors of units, whose values start at `units`.
template <Metric kMetric>
HWY_INLINE void ToFourVectors(std::span<const float> row, const double* scales, const double* units,
                              double* out) {
  const Tag tag;
  const Vec zero = hn::Zero(tag);
  Vec totals[4] = {zero, zero, zero, zero};
  Vec norms[4] = {zero, zero, zero, zero};
  double row_norm = 0;
  for (size_t j = 0; j < row.size(); ++j, units += kTileUnits) {
    if (std::isnan(row[j])) continue;
    const double value = row[j] * scales[j];
    const Vec x = hn::Set(tag, value);
    row_norm += value * value;
    SOM_UNROLL for (int v = 0; v < 4; ++v) {
      const Vec w = hn::LoadU(tag, units + v * hn::Lanes(tag));
      if constexpr (kMetric == Metric::kEuclidean) totals[v] = hn::MulAdd(x - w, x - w, totals[v]);
      if constexpr (kMetric == Metric::kManhattan) totals[v] += hn::Abs(x - w);
      if constexpr (kMetric == Metric::kChebyshev) totals[v] = hn::Max(totals[v], hn::Abs(x - w));
      if constexpr (kMetric == Metric::kCosine) {
        totals[v] = hn::MulAdd(x, w, totals[v]);
        norms[v] = hn::MulAdd(w, w, norms[v]);
      }
    }
  }
  SOM_UNROLL for (int v = 0; v < 4; ++v) {
    Vec total = totals[v];
    if constexpr (kMetric == Metric::kCosine) {
      const Vec lengths = hn::Sqrt(norms[v] * hn::Set(tag, row_norm));
      total =
          hn::Max(zero, hn::Set(tag, 1.0) - hn::IfThenZeroElse(lengths == zero, total / lengths));
    }
    hn::StoreU(kMetric == Metric::kEuclidean ? total : total * total, tag,
               out + v * hn::Lanes(tag));
  }
}

// `tile` is features x kTileUnits and already scaled. `out` is chosen rows x kTileUnits.
void SquaredDistances(Metric metric, MatrixView rows, std::span<const int64_t> chosen,
                      const double* scales, const double* tile, double* out) {
  for (const int64_t row : chosen) hwy::Prefetch(&rows(row, 0));
  const auto fill = [&]<Metric kMetric>() HWY_ATTR {
    for (size_t i = 0; i < chosen.size(); ++i) {
      for (int64_t first = 0; first < kTileUnits; first += 4 * hn::Lanes(Tag())) {
        ToFourVectors<kMetric>(rows.row(chosen[i]), scales, tile + first,
                               out + i * kTileUnits + first);
      }
    }
  };
  switch (metric) {
    case Metric::kEuclidean:
      return fill.operator()<Metric::kEuclidean>();
    case Metric::kManhattan:
      return fill.operator()<Metric::kManhattan>();
    case Metric::kChebyshev:
      return fill.operator()<Metric::kChebyshev>();
    case Metric::kCosine:
      return fill.operator()<Metric::kCosine>();
  }
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace som {

HWY_EXPORT(SquaredDistances);

namespace {

using HWY_NAMESPACE::kTileUnits;
using PerUnit = std::array<double, kTileUnits>;

// The prototypes of kTileUnits consecutive units, with the mask worked in.
class UnitTile {
 public:
  UnitTile(const Map& map, int64_t first, int64_t count)
      : metric_(map.measure.metric),
        scales_(map.measure.mask),
        values_(map.codebook.cols(), kTileUnits) {
    scales_.resize(map.codebook.cols(), 1);
    const bool squares = metric_ == Metric::kEuclidean || metric_ == Metric::kCosine;
    for (int64_t j = 0; j < values_.rows(); ++j) {
      if (squares) scales_[j] = std::sqrt(scales_[j]);
      for (int64_t i = 0; i < count; ++i) values_(j, i) = map.codebook(first + i, j) * scales_[j];
    }
  }

  PerUnit Sum(MatrixView rows, std::span<const int64_t> chosen, const DistanceSum& sum,
              const std::stop_token& stop) const {
    constexpr size_t kBatch = 32;
    std::array<double, kBatch * kTileUnits> terms;
    PerUnit totals{};
    for (size_t first = 0; first < chosen.size() && !stop.stop_requested(); first += kBatch) {
      const size_t count = std::min(kBatch, chosen.size() - first);
      HWY_DYNAMIC_DISPATCH(SquaredDistances)
      (metric_, rows, chosen.subspan(first, count), scales_.data(), values_.data(), terms.data());
      sum.term(std::span(terms).first(count * kTileUnits));
      for (size_t row = 0; row < count; ++row) {
#pragma omp simd
        for (int64_t i = 0; i < kTileUnits; ++i) totals[i] += terms[row * kTileUnits + i];
      }
    }
    return totals;
  }

 private:
  Metric metric_;
  std::vector<double> scales_;
  MatrixOf<double> values_;
};

}  // namespace

absl::StatusOr<std::vector<double>> SumOverDistances(const Map& map, MatrixView rows,
                                                     const RowsByUnit& by_unit,
                                                     const DistanceSum& sum,
                                                     const std::stop_token& stop) {
  const int32_t units = map.grid.units();
  std::vector<int32_t> winners;
  for (int32_t unit = 0; unit < units; ++unit) {
    if (!by_unit.Of(unit).empty()) winners.push_back(unit);
  }
  // A small map has few tiles, so the winners are split too.
  constexpr int64_t kFewestTasks = 256;
  const int64_t tiles = CeilDiv(units, kTileUnits);
  const int64_t parts = std::min(std::ssize(winners), CeilDiv(kFewestTasks, tiles));
  MatrixOf<double> partial(parts, units);
  ParallelFor(parts * tiles, 1, [&](int64_t task, int64_t /*end*/) {
    const int64_t part = task / tiles;
    const int64_t first = task % tiles * kTileUnits;
    const int64_t count = std::min(kTileUnits, units - first);
    const UnitTile tile(map, first, count);
    for (size_t w = part; w < winners.size() && !stop.stop_requested(); w += parts) {
      PerUnit weights{};
      for (int64_t i = 0; i < count; ++i) weights[i] = sum.weight(first + i, winners[w]);
      if (weights == PerUnit{}) continue;
      const PerUnit totals = tile.Sum(rows, by_unit.Of(winners[w]), sum, stop);
      for (int64_t i = 0; i < count; ++i) partial(part, first + i) += weights[i] * totals[i];
    }
  });
  SOM_RETURN_IF_ERROR(CheckStop(stop));
  std::vector<double> totals(units);
  for (int64_t part = 0; part < parts; ++part) {
    std::ranges::transform(totals, partial.row(part), totals.begin(), std::plus());
  }
  return totals;
}

}  // namespace som
#endif
