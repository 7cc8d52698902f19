#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <vector>

#include "core/base/status.h"
#include "core/data/table.h"
#include "core/map/map.h"
#include "core/search/match.h"

// Figures for each unit of a map. `matches` are those of `table`. Rows without a winner are left
// out, and weights play no part. All give the same bits at any thread count.
namespace som {

// A neighbourhood h at a radius. What is unset is the map's own, from the end of its training.
struct Kernel {
  std::optional<NeighborhoodKind> neighborhood;
  std::optional<double> radius;
};

// The same with everything set, if it can be applied to the map.
struct ResolvedKernel {
  Neighborhood neighborhood;
  double radius = 0;
};
absl::StatusOr<ResolvedKernel> Resolve(const Kernel& kernel, const Map& map);

// The sum over rows of h(unit, winner).
absl::StatusOr<std::vector<double>> KernelHits(const Map& map, const Matches& matches,
                                               const Kernel& kernel = {},
                                               const std::stop_token& stop = {});

// The sum over rows of 1 / (1 + (distance to the unit / quantization error)^2).
absl::StatusOr<std::vector<double>> FuzzyHits(const Map& map, const Table& table,
                                              const Matches& matches,
                                              const std::stop_token& stop = {});

struct Distortion {
  std::vector<double> unit_total;  // The sum over rows of h(unit, winner) * distance^2.
  std::vector<double> unit_mean;   // That over the rows that the unit wins, or over 1.
  double mean = 0;                 // The sum of the totals over the number of rows.
};

absl::StatusOr<Distortion> MeasureDistortion(const Map& map, const Table& table,
                                             const Matches& matches, const Kernel& kernel = {},
                                             const std::stop_token& stop = {});

// How far on the grid each row's winner is from the last winner before it. `last` carries that from
// one part of a series to the next, and starts as kNoUnit. NaN where either is lacking.
std::vector<double> TrajectorySteps(const Grid& grid, MatrixSpan<const Match> matches,
                                    int32_t& last);

}  // namespace som
