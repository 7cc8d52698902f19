#include "core/analysis/measures.h"

#include <cmath>
#include <limits>

#include "core/analysis/all_distances.h"
#include "core/base/parallel.h"
#include "core/map/smoother.h"

namespace som {

absl::StatusOr<ResolvedKernel> Resolve(const Kernel& kernel, const Map& map) {
  ResolvedKernel resolved{map.neighborhood, kernel.radius.value_or(map.radius)};
  resolved.neighborhood.kind = kernel.neighborhood.value_or(map.neighborhood.kind);
  if (!std::isfinite(resolved.radius) || resolved.radius < 0) {
    return Invalid("--radius must be a number of grid steps, 0 or more, not %g", resolved.radius);
  }
  if (resolved.radius > 0) SOM_RETURN_IF_ERROR(CheckOrdered(map, "a radius above 0"));
  return resolved;
}

absl::StatusOr<std::vector<double>> KernelHits(const Map& map, const Matches& matches,
                                               const Kernel& kernel, const std::stop_token& stop) {
  SOM_ASSIGN_OR_RETURN(const ResolvedKernel resolved, Resolve(kernel, map));
  Smoother smoother(map.grid, resolved.neighborhood, 1);
  const RowsByUnit by_unit(matches, map.grid.units());
  std::vector<double> spread(map.grid.units());
  for (size_t unit = 0; unit < spread.size(); ++unit)
    smoother.values()(unit, 0) = by_unit.Of(unit).size();
  smoother.Smooth(resolved.radius, stop);
  SOM_RETURN_IF_ERROR(CheckStop(stop));
  for (size_t unit = 0; unit < spread.size(); ++unit) spread[unit] = smoother.values()(unit, 0);
  return spread;
}

absl::StatusOr<std::vector<double>> FuzzyHits(const Map& map, const Table& table,
                                              const Matches& matches, const std::stop_token& stop) {
  SOM_ASSIGN_OR_RETURN(const Samples samples, ToSamples(map.features, table));
  const RowsByUnit by_unit(matches, map.grid.units());
  double error = 0;
  for (int64_t row = 0; row < matches.rows(); ++row) {
    if (matches(row, 0).unit != kNoUnit) error += matches(row, 0).distance / by_unit.rows();
  }
  // Without any error this gives the limit: 1 on a row's own prototype, and 0 elsewhere.
  const double scale = std::max(error * error, std::numeric_limits<double>::min());
  const auto weight = [](int32_t /*unit*/, int32_t /*winner*/) { return 1.0; };
  const auto term = [scale](std::span<double> values) {
#pragma omp simd
    for (size_t i = 0; i < values.size(); ++i) {  // NOLINT(modernize-loop-convert)
      values[i] = scale / (scale + values[i]);
    }
  };
  return SumOverDistances(map, samples.rows, by_unit, {weight, term}, stop);
}

std::vector<double> TrajectorySteps(const Grid& grid, MatrixSpan<const Match> matches,
                                    int32_t& last) {
  const auto winner_before = [&](int64_t row) {
    while (row > 0 && matches(row - 1, 0).unit == kNoUnit) --row;
    return row == 0 ? last : matches(row - 1, 0).unit;
  };
  std::vector<double> steps(matches.rows(), std::numeric_limits<double>::quiet_NaN());
  ParallelFor(matches.rows(), 1 << 12, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const int32_t to = matches(row, 0).unit;
      const int32_t from = to == kNoUnit ? kNoUnit : winner_before(row);
      if (from == kNoUnit) continue;
      steps[row] = std::sqrt(grid.SquaredDistance(grid.CellOf(from), grid.CellOf(to)));
    }
  });
  last = winner_before(matches.rows());
  return steps;
}

}  // namespace som
