#include "core/analysis/anomalies.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/analysis/baseline.h"
#include "core/base/parallel.h"
#include "core/math/chosen_rows.h"
#include "core/math/median.h"
#include "core/search/searcher.h"

namespace som {
namespace {

constexpr int kMostCauses = 100;
constexpr int64_t kValuesPerBlock = 1 << 15;

// A map that fits its rows exactly still gives finite scores.
double Threshold(const Map& map, double quantile) {
  return std::max<double>(QuantileOf(map.distance_quantiles, quantile),
                          std::numeric_limits<float>::min());
}

// Each feature's part in the distance from `row` to `unit`, up to a common factor. Under the cosine
// metric, that is its part in the squared distance between their directions.
void Contributions(const Measure& measure, std::span<const float> row, std::span<const float> unit,
                   std::span<double> parts) {
  const auto weight = [&](size_t j) { return measure.mask.empty() ? 1 : measure.mask[j]; };
  const auto scale_of = [&](std::span<const float> values) {
    if (measure.metric != Metric::kCosine) return 1.0;
    double squares = 0;
    for (size_t j = 0; j < row.size(); ++j) {
      if (!std::isnan(row[j])) squares += weight(j) * values[j] * values[j];
    }
    return squares > 0 ? 1 / std::sqrt(squares) : 0;
  };
  const double row_scale = scale_of(row);
  const double unit_scale = scale_of(unit);
  const bool squared = measure.metric == Metric::kEuclidean || measure.metric == Metric::kCosine;
  for (size_t j = 0; j < row.size(); ++j) {
    const double gap = std::isnan(row[j]) ? 0 : std::abs(row_scale * row[j] - unit_scale * unit[j]);
    parts[j] = weight(j) * (squared ? gap * gap : gap);
  }
}

// Ties go to the first feature. Spoils `parts`.
void NameLargest(std::span<double> parts, std::span<int32_t> causes, std::span<double> shares) {
  const double total = std::reduce(parts.begin(), parts.end());
  for (size_t rank = 0; rank < causes.size(); ++rank) {
    const auto largest = std::ranges::max_element(parts);
    if (*largest == 0) return;
    causes[rank] = static_cast<int32_t>(largest - parts.begin());
    shares[rank] = *largest / total;
    *largest = 0;
  }
}

// The largest gap between the distribution of `distances` and the one that has these `quantiles`.
double Shift(std::span<const double> distances, std::span<const double> quantiles) {
  // Tallies by the first quantile that a distance does not pass.
  std::vector<std::vector<int64_t>> tallies(ThreadCount());
  ParallelFor(std::ssize(distances), kValuesPerBlock, [&](int64_t begin, int64_t end) {
    std::vector<int64_t>& tally = tallies[ThreadIndex()];
    tally.resize(quantiles.size() + 1);
    for (int64_t i = begin; i < end; ++i) {
      ++tally[std::ranges::lower_bound(quantiles, distances[i]) - quantiles.begin()];
    }
  });
  double shift = 0;
  int64_t within = 0;
  for (size_t i = 0; i < quantiles.size(); ++i) {
    for (const std::vector<int64_t>& tally : tallies) within += tally.empty() ? 0 : tally[i];
    // Of equal quantiles, only the last says how many training rows lie at or below their value.
    if (i + 1 < quantiles.size() && quantiles[i + 1] == quantiles[i]) continue;
    const double level = static_cast<double>(i) / std::max<size_t>(1, quantiles.size() - 1);
    shift = std::max(shift, std::abs(static_cast<double>(within) / distances.size() - level));
  }
  return shift;
}

}  // namespace

AnomalyJudge::AnomalyJudge(const Map& map) : map_(map) {
  if (map.outlying_units.empty()) return;
  for (int32_t unit = 0; unit < map.grid.units(); ++unit) {
    if (!std::ranges::binary_search(map.outlying_units, unit)) ordinary_units_.push_back(unit);
  }
  ordinary_prototypes_ = ChosenRows(map.codebook, ordinary_units_);
  searcher_ = std::make_unique<Searcher>(ordinary_prototypes_, map.measure);
}

AnomalyJudge::~AnomalyJudge() = default;

absl::Status AnomalyJudge::Check(const AnomalyOptions& options) const {
  if (!(options.quantile > 0 && options.quantile <= 1)) {
    return Invalid("--quantile is above 0 and at most 1, such as 0.99, not %g", options.quantile);
  }
  if (const int causes = options.causes.value_or(0); causes < 0 || causes > kMostCauses) {
    return Invalid("--causes is from 0 to %d, not %d", kMostCauses, causes);
  }
  if (!map_.distance_quantiles.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "the map has no training distances to compare rows with, as it was imported; give it "
      "ordinary rows with `som train ROWS --init-from MAP --training 0,0`");
}

absl::StatusOr<std::vector<Match>> AnomalyJudge::NearestOrdinary(
    MatrixView rows, const Matches& matches, const std::stop_token& stop) const {
  std::vector<Match> nearest(matches.rows());
  std::vector<int64_t> strays;
  for (int64_t i = 0; i < matches.rows(); ++i) {
    nearest[i] = matches(i, 0);
    if (std::ranges::binary_search(map_.outlying_units, nearest[i].unit)) strays.push_back(i);
  }
  if (strays.empty()) return nearest;
  SOM_ASSIGN_OR_RETURN(const Matches found,
                       searcher_->FindNearest(ChosenRows(rows, strays), 1, stop));
  // A tight group lacks the scatter that makes up most of an ordinary row's distance in many
  // dimensions, and would hide in that margin.
  const double scatter = QuantileOf(map_.distance_quantiles, 0.5);
  for (int64_t i = 0; i < found.rows(); ++i) {
    nearest[strays[i]] = {ordinary_units_[found(i, 0).unit], found(i, 0).distance + scatter};
  }
  return nearest;
}

absl::StatusOr<Anomalies> AnomalyJudge::Judge(MatrixView rows, const Matches& matches,
                                              const AnomalyOptions& options,
                                              const std::stop_token& stop) const {
  SOM_RETURN_IF_ERROR(Check(options));
  SOM_ASSIGN_OR_RETURN(const std::vector<Match> nearest, NearestOrdinary(rows, matches, stop));
  const double threshold = Threshold(map_, options.quantile);
  const int64_t causes = options.CausesAmong(rows.cols());
  Anomalies found{.scores = std::vector<double>(rows.rows()),
                  .causes = MatrixOf<int32_t>(rows.rows(), causes, -1),
                  .shares = MatrixOf<double>(rows.rows(), causes, NAN)};
  ParallelFor(rows.rows(), CeilDiv(kValuesPerBlock, rows.cols()), [&](int64_t begin, int64_t end) {
    std::vector<double> parts(rows.cols());
    for (int64_t i = begin; i < end; ++i) {
      found.scores[i] = nearest[i].distance / threshold;
      if (nearest[i].unit == kNoUnit || causes == 0) continue;
      Contributions(map_.measure, rows.row(i), map_.codebook.row(nearest[i].unit), parts);
      NameLargest(parts, found.causes.row(i), found.shares.row(i));
    }
  });
  return found;
}

absl::StatusOr<Drift> AnomalyJudge::MeasureDrift(MatrixView rows, const Matches& matches,
                                                 double quantile,
                                                 const std::stop_token& stop) const {
  SOM_RETURN_IF_ERROR(Check({.quantile = quantile}));
  SOM_ASSIGN_OR_RETURN(const std::vector<Match> nearest, NearestOrdinary(rows, matches, stop));
  const double threshold = Threshold(map_, quantile);
  std::vector<double> distances;
  distances.reserve(nearest.size());
  int64_t anomalous = 0;
  for (const Match& match : nearest) {
    if (match.unit != kNoUnit) distances.push_back(match.distance);
    anomalous += IsAnomaly(match.distance / threshold);
  }
  const int64_t count = std::ssize(distances);
  return Drift{.median = MeanOfRanks(distances, (count - 1) / 2, count / 2),
               .training_median = QuantileOf(map_.distance_quantiles, 0.5),
               .shift = Shift(distances, map_.distance_quantiles),
               .anomalous = static_cast<double>(anomalous) / count,
               .quantile = quantile};
}

}  // namespace som
