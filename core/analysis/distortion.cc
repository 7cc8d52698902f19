#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/analysis/all_distances.h"
#include "core/analysis/measures.h"
#include "core/base/parallel.h"
#include "core/map/smoother.h"

namespace som {
namespace {

// With x and w measured from a centre, the sum over rows of (x - w)^2 needs only these, for each
// feature: how many rows have it, the sum of x and the sum of x^2.
class SquareSums {
 public:
  SquareSums(const Map& map, const ResolvedKernel& kernel)
      : map_(map),
        features_(map.codebook.cols()),
        mask_(map.measure.mask),
        centre_(features_),
        smoother_(map.grid, kernel.neighborhood, 2 * features_ + 1) {
    mask_.resize(features_, 1);
    for (int32_t unit = 0; unit < map.grid.units(); ++unit) {
      for (int64_t j = 0; j < features_; ++j) centre_[j] += map.codebook(unit, j);
    }
    for (double& value : centre_) value /= map.grid.units();
  }

  // Each unit's total, unless too many digits have cancelled, as they do between clusters that are
  // far apart.
  std::optional<std::vector<double>> Totals(MatrixView rows, const RowsByUnit& by_unit,
                                            double radius, const std::stop_token& stop) {
    const int32_t units = map_.grid.units();
    ParallelFor(units, 1,
                [&](int64_t unit, int64_t /*end*/) { Sum(rows, by_unit.Of(unit), unit); });
    smoother_.Smooth(radius, stop);
    std::vector<double> totals(units);
    double magnitude = 0;
    double remainder = 0;
    for (int32_t unit = 0; unit < units; ++unit) {
      const double* counts = &smoother_.values()(unit, 0);
      const double* sums = counts + features_;
      double& total = totals[unit] = sums[features_];
      magnitude += std::abs(total);
      for (int64_t j = 0; j < features_; ++j) {
        const double w = map_.codebook(unit, j) - centre_[j];
        total += mask_[j] * w * (w * counts[j] - 2 * sums[j]);
      }
      remainder += std::abs(total);
    }
    constexpr double kMostCancellation = 1e6;
    if (magnitude > kMostCancellation * remainder) return std::nullopt;
    return totals;
  }

 private:
  void Sum(MatrixView rows, std::span<const int64_t> chosen, int64_t unit) {
    double* counts = &smoother_.values()(unit, 0);
    double* sums = counts + features_;
    std::fill_n(counts, 2 * features_, 0);
    double squares = 0;
    for (const int64_t row : chosen) {
      const float* values = &rows(row, 0);
#pragma omp simd reduction(+ : squares)
      for (int64_t j = 0; j < features_; ++j) {
        const double offset = values[j] - centre_[j];
        const double x = std::isnan(offset) ? 0.0 : offset;
        counts[j] += std::isnan(offset) ? 0.0 : 1.0;
        sums[j] += x;
        squares += mask_[j] * x * x;
      }
    }
    sums[features_] = squares;
  }

  const Map& map_;
  int64_t features_;
  std::vector<double> mask_;
  std::vector<double> centre_;
  Smoother smoother_;  // A unit's counts, then its sums, then its squares summed under the mask.
};

absl::StatusOr<std::vector<double>> UnitTotals(const Map& map, MatrixView rows,
                                               const RowsByUnit& by_unit,
                                               const ResolvedKernel& kernel,
                                               const std::stop_token& stop) {
  if (map.measure.metric == Metric::kEuclidean) {
    auto totals = SquareSums(map, kernel).Totals(rows, by_unit, kernel.radius, stop);
    SOM_RETURN_IF_ERROR(CheckStop(stop));
    if (totals) return *std::move(totals);
  }
  const Grid& grid = map.grid;
  const auto weight = [&](int32_t unit, int32_t winner) {
    return kernel.neighborhood.At(grid.SquaredDistance(grid.CellOf(unit), grid.CellOf(winner)),
                                  kernel.radius);
  };
  const auto as_they_are = [](std::span<double> /*squares*/) {};
  return SumOverDistances(map, rows, by_unit, {weight, as_they_are}, stop);
}

}  // namespace

absl::StatusOr<Distortion> MeasureDistortion(const Map& map, const Table& table,
                                             const Matches& matches, const Kernel& kernel,
                                             const std::stop_token& stop) {
  SOM_ASSIGN_OR_RETURN(const ResolvedKernel resolved, Resolve(kernel, map));
  SOM_ASSIGN_OR_RETURN(const Samples samples, ToSamples(map.features, table));
  const RowsByUnit by_unit(matches, map.grid.units());
  if (by_unit.rows() == 0) {
    return Invalid("no row has a value in any of the map's columns, so there is no distortion");
  }
  Distortion distortion;
  SOM_ASSIGN_OR_RETURN(distortion.unit_total,
                       UnitTotals(map, samples.rows, by_unit, resolved, stop));
  for (int32_t unit = 0; unit < map.grid.units(); ++unit) {
    const double total = distortion.unit_total[unit];
    distortion.unit_mean.push_back(total / std::max<size_t>(1, by_unit.Of(unit).size()));
    distortion.mean += total / by_unit.rows();
  }
  return distortion;
}

}  // namespace som
