#include "core/cluster/forest.h"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "Eigen/Core"
#include "core/base/parallel.h"

namespace som {
namespace {

Eigen::Map<Eigen::VectorXd> AsVector(std::span<double> values) {
  return {values.data(), std::ssize(values)};
}

}  // namespace

Forest::Forest(const Points& points, int64_t longest)
    : places_(MatrixOf<double>::Uninitialized(points.size(), points.places.cols())),
      weights_(points.weights),
      nodes_(points.size()),
      sets_(points.size()),
      longest_(longest) {
  const Matrix mean = GroupSums(points, Groups(points.size())).Centroids().places;
  ParallelFor(points.size(), 256, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      std::ranges::transform(points.places.row(i), mean.values(), places_.row(i).begin(),
                             std::minus<double>());
    }
  });
}

void Forest::SetShortlist(int32_t cluster, Shortlist list) {
  nodes_[cluster].list = std::move(list);
  FindPartner(cluster);
}

bool Forest::Refresh(int32_t cluster) {
  const Node& node = nodes_[cluster];
  if (node.partner < 0 || nodes_[node.partner].changed_at <= node.looked_at) return false;
  FindPartner(cluster);
  return true;
}

void Forest::Absorb(int32_t cluster) {
  Node& node = nodes_[cluster];
  const int32_t partner = node.partner;
  const Shortlist other = std::move(nodes_[partner].list);
  const double share = weights_[partner] / (weights_[cluster] + weights_[partner]);
  auto place = AsVector(places_.row(cluster));
  place += share * (AsVector(places_.row(partner)) - place);
  weights_[cluster] += weights_[partner];
  sets_.Unite(cluster, partner);
  node.changed_at = nodes_[partner].changed_at = ++merges_;

  // By the Lance-Williams formula, the cost of a cluster on neither list lies between what it would
  // be for a very light one and for a very heavy one.
  Shortlist& list = node.list;
  list.floor = std::min((1 - share) * list.floor + share * other.floor,
                        list.floor + other.floor - node.cost);
  list.clusters.insert(list.clusters.end(), other.clusters.begin(), other.clusters.end());
  FindPartner(cluster);
}

void Forest::FindPartner(int32_t cluster) {
  Node& node = nodes_[cluster];
  std::vector<int32_t>& listed = node.list.clusters;
  for (int32_t& other : listed) other = sets_.RootOf(other);
  std::ranges::sort(listed);
  listed.erase(std::unique(listed.begin(), listed.end()), listed.end());
  std::erase(listed, cluster);

  Offers offers;
  offers.reserve(listed.size());
  for (const int32_t other : listed) {
    const double square =
        (AsVector(places_.row(cluster)) - AsVector(places_.row(other))).squaredNorm();
    offers.emplace_back(WardCost(weights_[cluster], weights_[other], square), other);
  }
  node.looked_at = merges_;
  std::tie(node.cost, node.partner) =
      offers.empty() ? Offer(Node().cost, -1) : std::ranges::min(offers);
  if (std::ssize(offers) > longest_)
    node.list = Cheapest(longest_, std::move(offers), node.list.floor);
}

}  // namespace som
