#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <stop_token>
#include <utility>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/status.h"

// Finds the few clusters that Ward's method might join to a cluster next.
namespace som {

// By how much joining two clusters raises the weighted sum of squared distances to centres.
inline double WardCost(double weight, double other_weight, double squared_distance) {
  return weight * other_weight / (weight + other_weight) * squared_distance;
}

struct Shortlist {
  std::vector<int32_t> clusters;
  // No cluster that is not listed costs less to join.
  double floor = std::numeric_limits<double>::infinity();
};

// The least that a cluster may cost to join, and the cluster.
using Offer = std::pair<double, int32_t>;
using Offers = std::vector<Offer>;

// Lists at most `length` of the offers. `floor` is that of the clusters which made none.
Shortlist Cheapest(int64_t length, Offers offers, double floor);

struct Centers {
  MatrixSpan<const double> places;  // A row a cluster, within the range of float32.
  std::span<const double> weights;
};

// For each of `asking`, up to `length` of `among`, which may include itself.
absl::StatusOr<std::vector<Shortlist>> FindShortlists(const Centers& centers,
                                                      std::span<const int32_t> asking,
                                                      std::span<const int32_t> among, int length,
                                                      const std::stop_token& stop);

}  // namespace som
