// The search for nearest units knows nothing of weights. Among clusters of about one weight,
// though, the nearest are about the cheapest, so each band of weights is searched on its own.

#include "core/cluster/shortlists.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "core/base/parallel.h"
#include "core/search/chunk_search.h"
#include "core/search/searcher.h"

namespace som {
namespace {

constexpr int kDoublingsInBand = 2;

// Centres as the search takes them.
struct Rounded {
  Matrix places;
  double error = 0;  // No centre is farther than this from its rounded place.
};

Rounded Round(const Centers& centers, std::span<const int32_t> clusters) {
  Rounded rounded{Matrix::Uninitialized(std::ssize(clusters), centers.places.cols())};
  std::vector<double> squares(clusters.size());
  ParallelFor(std::ssize(clusters), 256, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const std::span<const double> center = centers.places.row(clusters[i]);
      std::ranges::copy(center, rounded.places.row(i).begin());
      squares[i] = std::transform_reduce(center.begin(), center.end(), center.begin(), 0.0);
    }
  });
  rounded.error = std::sqrt(std::ranges::max(squares)) * 0x1p-23;
  return rounded;
}

// Each search is made once, and with many features, trying out its methods takes as long as it
// does.
std::vector<Method> MethodsToUse(const Matrix& members, int64_t queries) {
  constexpr int64_t kManyFeatures = 256;
  constexpr int64_t kEnoughForAxes = 1500;
  if (members.cols() < kManyFeatures) return {};
  if (std::min(members.rows(), queries) < kEnoughForAxes) return {{Precision::kInt16}};
  return {MethodsFor(Metric::kEuclidean, members.rows(), members.cols()).front()};
}

}  // namespace

Shortlist Cheapest(int64_t length, Offers offers, double floor) {
  if (std::ssize(offers) > length) {
    std::ranges::nth_element(offers, offers.begin() + length);
    floor = std::min(floor, offers[length].first);
    offers.resize(length);
  }
  Shortlist list{.floor = floor};
  list.clusters.reserve(offers.size());
  for (const Offer& offer : offers) list.clusters.push_back(offer.second);
  return list;
}

absl::StatusOr<std::vector<Shortlist>> FindShortlists(const Centers& centers,
                                                      std::span<const int32_t> asking,
                                                      std::span<const int32_t> among, int length,
                                                      const std::stop_token& stop) {
  const auto weight_of = [&](int32_t cluster) { return centers.weights[cluster]; };
  std::map<int, std::vector<int32_t>> bands;
  for (const int32_t cluster : among) {
    bands[std::ilogb(weight_of(cluster)) / kDoublingsInBand].push_back(cluster);
  }
  const Rounded queries = Round(centers, asking);
  std::vector<Shortlist> lists(asking.size());
  std::vector<Offers> offers(asking.size());
  for (const auto& entry : bands) {
    const std::vector<int32_t>& band = entry.second;
    const Rounded members = Round(centers, band);
    const double lightest = weight_of(std::ranges::min(band, {}, weight_of));
    const int count = std::min<int64_t>(length, std::ssize(band));
    const Searcher searcher(members.places, {}, MethodsToUse(members.places, std::ssize(asking)));
    SOM_ASSIGN_OR_RETURN(const Matches nearest, searcher.FindNearest(queries.places, count, stop));
    for (size_t i = 0; i < asking.size(); ++i) {
      const auto least_cost = [&](double weight, const Match& match) {
        const double distance = std::max(0.0, match.distance - queries.error - members.error);
        return WardCost(weight_of(asking[i]), weight, distance * distance);
      };
      for (const Match& match : nearest.row(i)) {
        offers[i].emplace_back(least_cost(weight_of(band[match.unit]), match), band[match.unit]);
      }
      double& floor = lists[i].floor;
      if (count < std::ssize(band))
        floor = std::min(floor, least_cost(lightest, nearest.row(i).back()));
    }
  }
  for (size_t i = 0; i < asking.size(); ++i) {
    lists[i] = Cheapest(length, std::move(offers[i]), lists[i].floor);
  }
  return lists;
}

}  // namespace som
