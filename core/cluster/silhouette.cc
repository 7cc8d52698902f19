#include "core/cluster/silhouette.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/parallel.h"
#include "core/search/measure.h"

namespace som {
namespace {

// Above the 0.62 of an even line that is cut in two, which is the most that one cloud gives.
constexpr double kWellApart = 0.65;
constexpr double kNearlyBest = 0.05;

}  // namespace

Silhouettes::Silhouettes(const Points& points, std::span<const double> spreads)
    : weights_(points.weights), distances_(points.size(), points.size(), INFINITY) {
  const Measure euclidean;
  ParallelFor(points.size(), 8, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      for (int64_t j = 0; j < i; ++j) {
        distances_(i, j) = distances_(j, i) =
            Distance(euclidean, points.places.row(i), points.places.row(j));
      }
    }
  });
  // Were a point's rows 0 apart, a group for every point would be perfect. A lone row is given the
  // distance to the next point, which makes its silhouette 0 in a group of its own, as is usual.
  for (int32_t i = 0; i < points.size(); ++i) {
    const double next = std::ranges::min(distances_.row(i));
    distances_(i, i) = std::lerp(std::min(spreads[i], next), next, 1 / weights_[i]);
  }
}

Silhouette Silhouettes::Of(std::span<const int32_t> groups) const {
  const int32_t count = std::ranges::max(groups) + 1;
  std::vector<double> weights(count);
  for (size_t i = 0; i < groups.size(); ++i) weights[groups[i]] += weights_[i];

  std::vector<double> scores(count);
  std::vector<double> means(count);
  for (size_t i = 0; i < groups.size(); ++i) {
    std::ranges::fill(means, 0);
    for (size_t j = 0; j < groups.size(); ++j) means[groups[j]] += weights_[j] * distances_(i, j);
    for (int32_t group = 0; group < count; ++group) means[group] /= weights[group];
    const double own = std::exchange(means[groups[i]], INFINITY);
    const double other = std::ranges::min(means);
    if (own != other) scores[groups[i]] += weights_[i] * (other - own) / std::max(own, other);
  }
  Silhouette silhouette{.mean = std::accumulate(scores.begin(), scores.end(), 0.0) /
                                std::accumulate(weights.begin(), weights.end(), 0.0),
                        .weakest = 1};
  for (int32_t group = 0; group < count; ++group) {
    silhouette.weakest = std::min(silhouette.weakest, scores[group] / weights[group]);
  }
  return silhouette;
}

int32_t ChooseGroupCount(std::span<const Silhouette> silhouettes) {
  const double best = std::ranges::max(silhouettes, {}, &Silhouette::mean).mean;
  const double enough = best < kClearSilhouette ? best - kNearlyBest : best;
  int32_t chosen = 0;
  while (silhouettes[chosen].mean < enough) ++chosen;
  // The mean alone would join two distinct groups that are near each other and far from the rest.
  for (int32_t i = chosen; i < std::ssize(silhouettes); ++i) {
    if (silhouettes[i].weakest >= kWellApart) chosen = i;
  }
  return chosen + 2;
}

}  // namespace som
