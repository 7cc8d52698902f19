#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "core/base/status.h"
#include "core/map/map.h"
#include "core/search/match.h"

// How unusual rows are, against those that a map was trained on.
namespace som {

class Searcher;

inline constexpr double kDefaultAnomalyQuantile = 0.99;

struct AnomalyOptions {
  double quantile = kDefaultAnomalyQuantile;
  std::optional<int> causes;  // Features to name for each row. Unset: 3.

  int64_t CausesAmong(int64_t features) const {
    return std::min<int64_t>(causes.value_or(3), features);
  }
};

// Rows without a winner have NaN for their score.
struct Anomalies {
  std::vector<double> scores;  // A row's distance over the threshold, so an anomaly's is above 1.
  // For each row, the features with the largest shares of its distance, largest first. -1 and NaN
  // once no other has a share.
  MatrixOf<int32_t> causes;
  MatrixOf<double> shares;
};

inline bool IsAnomaly(double score) { return score > 1; }

struct Drift {
  double median = 0;
  double training_median = 0;
  double shift = 0;      // The Kolmogorov-Smirnov distance between the two distributions.
  double anomalous = 0;  // The share of rows past `quantile` of the training distances.
  double quantile = 0;
};

// Measures a row from its nearest unit that is not outlying, so that outliers in training do not
// hide their like. Safe to use from many threads.
class AnomalyJudge {
 public:
  // `map` must outlive the judge.
  explicit AnomalyJudge(const Map& map);
  ~AnomalyJudge();

  absl::Status Check(const AnomalyOptions& options) const;

  // `rows` are normalised, and `matches` are theirs.
  absl::StatusOr<Anomalies> Judge(MatrixView rows, const Matches& matches,
                                  const AnomalyOptions& options,
                                  const std::stop_token& stop = {}) const;

  // The same rows as a whole. At least one must have a winner.
  absl::StatusOr<Drift> MeasureDrift(MatrixView rows, const Matches& matches, double quantile,
                                     const std::stop_token& stop = {}) const;

 private:
  absl::StatusOr<std::vector<Match>> NearestOrdinary(MatrixView rows, const Matches& matches,
                                                     const std::stop_token& stop) const;

  const Map& map_;
  // These three are empty on a map without outlying units.
  std::vector<int32_t> ordinary_units_;
  Matrix ordinary_prototypes_;
  std::unique_ptr<const Searcher> searcher_;
};

}  // namespace som
