#include "tests/core/support/plain.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace som::testing {
namespace {

bool IsEmpty(std::span<const float> row) {
  return std::ranges::all_of(row, [](float value) { return std::isnan(value); });
}

std::vector<double> AllDistances(const Measure& measure, std::span<const float> row,
                                 MatrixView codebook) {
  std::vector<double> distances(codebook.rows());
  for (int64_t unit = 0; unit < codebook.rows(); ++unit) {
    distances[unit] = PlainDistance(measure, row, codebook.row(unit));
  }
  return distances;
}

}  // namespace

double PlainDistance(const Measure& measure, std::span<const float> row,
                     std::span<const float> unit) {
  double squares = 0, gaps = 0, widest = 0, dot = 0, row_norm = 0, unit_norm = 0;
  for (size_t j = 0; j < row.size(); ++j) {
    if (std::isnan(row[j])) continue;
    const double x = row[j], w = unit[j], mask = measure.mask.empty() ? 1 : measure.mask[j];
    squares += mask * (x - w) * (x - w);
    gaps += mask * std::abs(x - w);
    widest = std::max(widest, mask * std::abs(x - w));
    dot += mask * x * w;
    row_norm += mask * x * x;
    unit_norm += mask * w * w;
  }
  if (measure.metric == Metric::kEuclidean) return std::sqrt(squares);
  if (measure.metric == Metric::kManhattan) return gaps;
  if (measure.metric == Metric::kChebyshev) return widest;
  return row_norm == 0 || unit_norm == 0 ? 1 : 1 - dot / std::sqrt(row_norm * unit_norm);
}

::testing::AssertionResult AreNearest(const Matches& matches, MatrixView codebook,
                                      const Measure& measure, MatrixView rows) {
  if (matches.rows() != rows.rows()) return ::testing::AssertionFailure() << "rows are lost";
  // Float64 rounding alone, which for a cosine is relative to 1.
  const double floor = measure.metric == Metric::kCosine ? 1e-13 : 0;
  const auto same = [&](double a, double b) { return std::abs(a - b) <= 1e-12 * b + floor; };
  for (int64_t i = 0; i < rows.rows(); ++i) {
    const std::span<const Match> found = matches.row(i);
    if (IsEmpty(rows.row(i))) {
      if (std::ranges::all_of(found, [](Match m) { return m.unit == kNoUnit; })) continue;
      return ::testing::AssertionFailure() << "empty row " << i << " has a unit";
    }
    const std::vector<double> distances = AllDistances(measure, rows.row(i), codebook);
    std::vector<double> nearest(found.size());
    std::ranges::partial_sort_copy(distances, nearest);
    std::vector<bool> taken(codebook.rows());
    for (size_t rank = 0; rank < found.size(); ++rank) {
      const auto [unit, distance] = found[rank];
      bool right = 0 <= unit && unit < codebook.rows() && !taken[unit] &&
                   same(distances[unit], nearest[rank]) && same(distance, nearest[rank]);
      for (int32_t lower = 0; right && lower < unit; ++lower) {
        right = taken[lower] || distances[lower] != distances[unit] ||
                !std::ranges::equal(codebook.row(lower), codebook.row(unit));
      }
      if (!right) {
        return ::testing::AssertionFailure()
               << "row " << i << ", rank " << rank << ": unit " << unit << " at " << distance
               << ", but the distance should be " << nearest[rank];
      }
      taken[unit] = true;
    }
  }
  return ::testing::AssertionSuccess();
}

MatrixOf<double> PlainBatchEpoch(const Map& map, MatrixView rows, std::span<const double> weights,
                                 double radius) {
  MatrixOf<double> sums(map.codebook.rows(), map.codebook.cols());
  MatrixOf<double> masses = sums;
  for (int64_t i = 0; i < rows.rows(); ++i) {
    const std::vector<double> distances = AllDistances(map.measure, rows.row(i), map.codebook);
    const Cell winner = map.grid.CellOf(std::ranges::min_element(distances) - distances.begin());
    for (int32_t unit = 0; unit < map.grid.units(); ++unit) {
      const double squared = map.grid.SquaredDistance(winner, map.grid.CellOf(unit));
      const double pull = map.neighborhood.At(squared, radius) * (weights.empty() ? 1 : weights[i]);
      for (int64_t j = 0; j < rows.cols(); ++j) {
        if (std::isnan(rows(i, j))) continue;
        sums(unit, j) += pull * rows(i, j);
        masses(unit, j) += pull;
      }
    }
  }
  for (size_t i = 0; i < sums.values().size(); ++i) {
    const double mass = masses.values()[i];
    sums.values()[i] = mass > 0 ? sums.values()[i] / mass : map.codebook.values()[i];
  }
  return sums;
}

}  // namespace som::testing
