#include "core/cluster/cluster.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "core/cluster/disjoint_sets.h"
#include "core/cluster/silhouette.h"
#include "core/train/train.h"
#include "gmock/gmock.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::array kMethods = {ClusterMethod::kWard, ClusterMethod::kConnected,
                                 ClusterMethod::kKMeans};

Map Chain(const std::vector<float>& values, int64_t features = 1) {
  const int32_t units = values.size() / features;
  return {.grid = Grid::Create({{1, units}}).value(),
          .codebook = Matrix::CopyOf(MatrixView(values.data(), units, features)),
          .features = {.normalizations = std::vector<Normalization>(features)}};
}

std::vector<int32_t> Clusters(const Map& map, const std::vector<int64_t>& hits,
                              const ClusterOptions& options) {
  return ClusterUnits(map, hits, options).value().clusters;
}

TEST(Cluster, UnitsWithoutHitsTakeNoPartAndThenJoinTheNearest) {
  const Map map = Chain({0, 1, 4, 7, 9, 10, 1000});
  for (const ClusterMethod method : kMethods) {
    EXPECT_THAT(Clusters(map, {1, 1, 0, 0, 5, 5, 0}, {method, 2}),
                ElementsAre(1, 1, 1, 0, 0, 0, 0));
    EXPECT_THAT(Clusters(map, {}, {method, 2}), ElementsAre(0, 0, 0, 0, 0, 0, 1));
  }
}

TEST(Cluster, HeavyUnitsStayApart) {
  const Map map = Chain({0, 2, 5});
  EXPECT_THAT(Clusters(map, {1, 1, 1}, {.k = 2}), ElementsAre(0, 0, 1));
  EXPECT_THAT(Clusters(map, {100, 100, 1}, {.k = 2}), ElementsAre(1, 0, 0));
}

TEST(Cluster, HeedsTheMaskAndTheCosineMetric) {
  Map map = Chain({1, 2, 2, 1, 10, 20, 20, 10}, 2);
  EXPECT_THAT(Clusters(map, {}, {.k = 2}), ElementsAre(0, 0, 1, 1));
  map.measure.metric = Metric::kCosine;
  EXPECT_THAT(Clusters(map, {}, {.k = 2}), ElementsAre(0, 1, 0, 1));
  map = Chain({0, 0, 0, 1, 9, 0, 9, 1}, 2);
  map.measure.mask = {0.001, 1};
  EXPECT_THAT(Clusters(map, {}, {.k = 2}), ElementsAre(0, 1, 0, 1));
}

TEST(Cluster, ConnectedClustersAreOneRegionEachOnASparseMap) {
  const TrainResult trained =
      Train(CloudTable({.rows = 150, .cols = 8, .clusters = 4}), {.size = GridSize{20, 25}})
          .value();
  const Grid& grid = trained.map.grid;
  const auto clusters = Clusters(trained.map, trained.quality.hits, {ClusterMethod::kConnected, 9});
  DisjointSets regions(grid.units());
  std::set<int32_t> roots;
  for (int32_t unit = 0; unit < grid.units(); ++unit) {
    for (const int32_t next : grid.Neighbors(unit, Adjacency::kSidesOnly)) {
      if (clusters[next] == clusters[unit]) regions.Unite(unit, next);
    }
  }
  for (int32_t unit = 0; unit < grid.units(); ++unit) roots.insert(regions.RootOf(unit));
  EXPECT_EQ(roots.size(), 9);
  EXPECT_EQ(std::ranges::max(clusters), 8);
}

TEST(Cluster, KMeansLeavesEachUnitAtItsNearestWeightedMean) {
  const TrainResult trained =
      Train(CloudTable({.rows = 3000, .cols = 2}), {.size = GridSize{30, 30}}).value();
  const Matrix& codebook = trained.map.codebook;
  const std::vector<int64_t>& hits = trained.quality.hits;
  const auto clusters = Clusters(trained.map, hits, {ClusterMethod::kKMeans, 6});
  MatrixOf<double> sums(6, 3);
  for (int64_t unit = 0; unit < codebook.rows(); ++unit) {
    for (const int j : {0, 1}) sums(clusters[unit], j) += hits[unit] * double{codebook(unit, j)};
    sums(clusters[unit], 2) += hits[unit];
  }
  for (int64_t unit = 0; unit < codebook.rows(); ++unit) {
    const auto distance = [&](int k) {
      return std::hypot(codebook(unit, 0) - sums(k, 0) / sums(k, 2),
                        codebook(unit, 1) - sums(k, 1) / sums(k, 2));
    };
    for (int k = 0; k < 6 && hits[unit] > 0; ++k)
      ASSERT_LE(distance(clusters[unit]), distance(k) + 1e-6);
  }
}

TEST(Cluster, GivesTheSameAtAnyThreadCount) {
  const TrainResult trained =
      Train(CloudTable({.rows = 3000, .cols = 20, .clusters = 5}), {.size = GridSize{30, 30}})
          .value();
  for (const ClusterMethod method : kMethods) {
    std::vector<Clustering> results;
    for (const int threads : {1, 3}) {
      WithThreads(threads, [&] {
        results.push_back(ClusterUnits(trained.map, trained.quality.hits, {method}).value());
      });
    }
    EXPECT_EQ(results[0].clusters, results[1].clusters);
    EXPECT_EQ(results[0].silhouettes, results[1].silhouettes);
    EXPECT_EQ(std::ranges::max(results[0].clusters), 4);
  }
}

TEST(Cluster, CopesWithOneUnitEqualUnitsAndHugeValues) {
  for (const ClusterMethod method : kMethods) {
    EXPECT_THAT(Clusters(Chain({3}), {}, {method}), ElementsAre(0));
    EXPECT_EQ(std::ranges::max(Clusters(Chain(std::vector(99, 3.0F)), {}, {method, 3})), 2);
    EXPECT_THAT(Clusters(Chain({-3e38, 3e38, 3.1e38}), {}, {method, 2}), ElementsAre(1, 0, 0));
  }
}

TEST(Cluster, RefusesWhatCannotBe) {
  Map map = Chain({0, 1, 2});
  const auto refusal = [&](const std::vector<int64_t>& hits, const ClusterOptions& options) {
    return ClusterUnits(map, hits, options).status().ToString();
  };
  EXPECT_THAT(refusal({1, 0, 1}, {.k = 3}), HasSubstr("the 2 units that have hits"));
  EXPECT_THAT(refusal({}, {.k = 0}), HasSubstr("--k must be from 1"));
  EXPECT_THAT(refusal({0, 0, 0}, {}), HasSubstr("no unit has hits"));
  map.ordered = false;
  EXPECT_THAT(refusal({}, {ClusterMethod::kConnected}), HasSubstr("neural gas"));
}

TEST(Silhouette, GoesOnToMoreGroupsOnlyWhileAllStandApart) {
  EXPECT_EQ(ChooseGroupCount(std::vector<Silhouette>{{0.9, 0.8}, {0.8, 0.7}, {0.7, 0.4}}), 3);
  EXPECT_EQ(ChooseGroupCount(std::vector<Silhouette>{{0.5, 0.4}, {0.6, 0.4}, {0.7, 0.4}}), 4);
  EXPECT_EQ(ChooseGroupCount(std::vector<Silhouette>{{0.2, 0.1}, {0.36, 0.2}, {0.4, 0.2}}), 3);
}

}  // namespace
}  // namespace som::testing
