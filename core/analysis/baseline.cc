#include "core/analysis/baseline.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/math/chosen_rows.h"
#include "core/math/sample.h"
#include "core/search/searcher.h"

namespace som {
namespace {

constexpr int kQuantileSteps = 1000;
constexpr int64_t kSampledRows = 1 << 16;
// Outliers are taken to be fewer than this share of the training rows.
constexpr double kMostOutliers = 0.025;
constexpr int64_t kWitnesses = 400;
// What is typical of ordinary rows is read at this quantile, which outliers leave alone.
constexpr double kTypical = 1 - 2 * kMostOutliers;

// The winners of kWitnesses rows that stand for all, each with how many of them it wins.
struct Witnesses {
  std::vector<int32_t> units;
  std::vector<int64_t> counts;
};

Witnesses ChooseWitnesses(std::span<const int64_t> hits) {
  const int64_t rows = std::reduce(hits.begin(), hits.end());
  const auto among_first = [&](int64_t some) { return (some * kWitnesses + rows / 2) / rows; };
  Witnesses witnesses;
  int64_t passed = 0;
  for (int32_t unit = 0; unit < std::ssize(hits); passed += hits[unit++]) {
    const int64_t count = among_first(passed + hits[unit]) - among_first(passed);
    if (count == 0) continue;
    witnesses.units.push_back(unit);
    witnesses.counts.push_back(count);
  }
  return witnesses;
}

// A unit's reach is how far it must look to take in kMostOutliers of the rows. Hits alone would not
// tell, since training gives a tight group of outliers about as many rows a unit as any other.
struct Reaches {
  std::vector<double> of_unit;
  double typical = 0;
};

absl::StatusOr<Reaches> MeasureReaches(const Map& map, const Witnesses& witnesses) {
  const int64_t needed = std::lround(kMostOutliers * kWitnesses);
  const int k = static_cast<int>(std::min(needed, std::ssize(witnesses.units)));
  const Matrix prototypes = ChosenRows(map.codebook, witnesses.units);
  SOM_ASSIGN_OR_RETURN(const Matches nearest,
                       Searcher(prototypes, map.measure).FindNearest(map.codebook, k));
  Reaches reaches{.of_unit = std::vector<double>(nearest.rows())};
  for (int64_t unit = 0; unit < nearest.rows(); ++unit) {
    int64_t taken = 0;
    for (const Match& match : nearest.row(unit)) {
      reaches.of_unit[unit] = match.distance;
      if ((taken += witnesses.counts[match.unit]) >= needed) break;
    }
  }
  // On a small map most units need not look past themselves, and the next unit sets the scale.
  std::vector<double> usual;
  for (size_t i = 0; i < witnesses.units.size(); ++i) {
    const int32_t unit = witnesses.units[i];
    const double next = nearest(unit, std::min(1, k - 1)).distance;
    usual.insert(usual.end(), witnesses.counts[i], std::max(reaches.of_unit[unit], next));
  }
  std::ranges::sort(usual);
  reaches.typical = QuantileOf(usual, kTypical);
  return reaches;
}

absl::StatusOr<std::vector<int32_t>> OutlyingUnits(const Map& map, std::span<const int64_t> hits,
                                                   double typical_distance) {
  SOM_ASSIGN_OR_RETURN(const Reaches reaches, MeasureReaches(map, ChooseWitnesses(hits)));
  // Where rows hug their units, as in few dimensions, a corner of the data has twice the usual
  // reach, and its rows would all be flagged without it. Elsewhere reaches vary little.
  const double fence = std::max(1.25 * reaches.typical, 2.5 * reaches.typical - typical_distance);
  std::vector<int32_t> outlying;
  for (int32_t unit = 0; unit < std::ssize(hits); ++unit) {
    if (reaches.of_unit[unit] > fence) outlying.push_back(unit);
  }
  return outlying;
}

}  // namespace

double QuantileOf(std::span<const double> sorted, double level) {
  const double place = level * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - below);
}

absl::Status RecordBaseline(const Matches& matches, std::span<const int64_t> hits, Map& map) {
  map.distance_quantiles.clear();
  map.outlying_units.clear();
  std::vector<Match> sample;
  const int64_t count = std::min(kSampledRows, matches.rows());
  for (int64_t i = 0; i < count; ++i) {
    const Match& best = matches(SpreadRow(i, count, matches.rows()), 0);
    if (best.unit != kNoUnit) sample.push_back(best);
  }
  if (sample.empty()) return absl::OkStatus();
  std::ranges::sort(sample, {}, &Match::distance);
  const auto distance_at = [&](double level) {
    return sample[static_cast<size_t>(std::ceil(level * (sample.size() - 1)))].distance;
  };
  SOM_ASSIGN_OR_RETURN(map.outlying_units, OutlyingUnits(map, hits, distance_at(kTypical)));

  // Outliers would make up the top quantiles, and fresh ones would then pass for ordinary.
  const double fence = 3 * distance_at(1 - kMostOutliers);
  std::vector<double> ordinary;
  for (const Match& best : sample) {
    if (best.distance <= fence && !std::ranges::binary_search(map.outlying_units, best.unit)) {
      ordinary.push_back(best.distance);
    }
  }
  for (int step = 0; step <= kQuantileSteps && !ordinary.empty(); ++step) {
    map.distance_quantiles.push_back(QuantileOf(ordinary, 1.0 * step / kQuantileSteps));
  }
  return absl::OkStatus();
}

}  // namespace som
