#include "core/cluster/ward.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/random.h"
#include "gmock/gmock.h"
#include "tests/core/support/reference.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

// Weights from 1 to `heaviest`, most of them light.
Points Weighted(Matrix places, double heaviest) {
  Random random(1);
  std::vector<double> weights(places.rows());
  for (double& weight : weights) weight = std::floor(std::pow(heaviest, random.Uniform()));
  return {std::move(places), std::move(weights)};
}

// Looks at every pair that may be joined before each merge, and updates by Lance and Williams.
std::vector<Merge> PlainWard(const Points& points, const Neighbors& neighbors = {}) {
  const int32_t count = points.size();
  std::vector<double> weights = points.weights;
  MatrixOf<double> costs(count, count);
  MatrixOf<char> touch(count, count, neighbors.empty() ? 1 : 0);
  for (int32_t a = 0; a < count; ++a) {
    for (int32_t b = 0; b < count; ++b) {
      const double distance = Distance({}, points.places.row(a), points.places.row(b));
      costs(a, b) = distance * distance / (1 / weights[a] + 1 / weights[b]);
      if (!neighbors.empty()) touch(a, b) = std::ranges::count(neighbors[a], b) > 0 ? 1 : 0;
    }
  }
  std::vector<int32_t> left(count);
  std::iota(left.begin(), left.end(), 0);
  std::vector<Merge> merges;
  while (left.size() > 1) {
    Merge best{0, 0, INFINITY};
    for (const int32_t a : left) {
      const double* cost = &costs(a, 0);
      const char* touches = &touch(a, 0);
      for (const int32_t* b = left.data(); *b < a; ++b) {
        if (touches[*b] != 0 && cost[*b] < best.cost) best = {a, *b, cost[*b]};
      }
    }
    const auto [a, b, cost] = merges.emplace_back(best);
    std::erase(left, b);
    for (const int32_t x : left) {
      costs(a, x) = costs(x, a) = ((weights[a] + weights[x]) * costs(a, x) +
                                   (weights[b] + weights[x]) * costs(b, x) - weights[x] * cost) /
                                  (weights[a] + weights[b] + weights[x]);
      if (touch(b, x) != 0) touch(a, x) = touch(x, a) = 1;
    }
    weights[a] += weights[b];
  }
  return merges;
}

void ExpectSameTree(const std::vector<Merge>& actual, const std::vector<Merge>& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    ASSERT_NEAR(actual[i].cost, expected[i].cost, 1e-7 * expected[i].cost) << i;
  }
  for (const int32_t count : {2, 7, 40}) EXPECT_EQ(Cut(actual, count), Cut(expected, count));
}

TEST(Ward, AgreesWithSciPy) {
  const Json stored = ReferenceFile("ward");
  const Points points{Matrix::CopyOf(ToMatrix(stored["points"]).view()), stored["weights"]};
  const std::vector<Merge> merges = Ward(points).value();
  ASSERT_EQ(merges.size(), stored["heights"].size());
  for (size_t i = 0; i < merges.size(); ++i) {
    EXPECT_NEAR(std::sqrt(2 * merges[i].cost), stored["heights"][i].get<double>(), 1e-9);
  }
  for (const Groups& groups : stored["cuts"].get<std::vector<Groups>>()) {
    EXPECT_EQ(Cut(merges, std::ranges::max(groups) + 1), groups);
  }
}

TEST(Ward, AgreesWithThePlainMethod) {
  for (const CloudSpec& spec : {CloudSpec{.rows = 400, .cols = 1},
                                {.rows = 400, .cols = 2, .clusters = 5},
                                {.rows = 400, .cols = 100},
                                {.rows = 400, .cols = 5, .offset = 1e4},
                                {.rows = 400, .cols = 9, .clusters = 3, .separation = 1e5}}) {
    for (const double heaviest : {1.0, 3000.0}) {
      SCOPED_TRACE(absl::StrFormat("%d columns, weights to %g", spec.cols, heaviest));
      const Points points = Weighted(Cloud(spec), heaviest);
      ExpectSameTree(Ward(points).value(), PlainWard(points));
    }
  }
}

TEST(Ward, JoinsEqualPointsAtNoCost) {
  Matrix places(300, 2);
  for (int i = 0; i < 300; ++i) places(i, 0) = static_cast<float>(i % 3);
  const std::vector<Merge> merges = Ward(Weighted(places, 50)).value();
  EXPECT_EQ(merges[296].cost, 0);
  const Groups groups = Cut(merges, 3);
  for (int i = 0; i < 300; ++i) ASSERT_EQ(groups[i], i % 3);
}

TEST(Ward, AmongNeighboursAgreesWithThePlainMethod) {
  const Grid grid = Grid::Create({{14, 20}, Lattice::kHexa, Shape::kToroid}).value();
  Neighbors neighbors;
  for (int32_t unit = 0; unit < grid.units(); ++unit) {
    neighbors.push_back(grid.Neighbors(unit, Adjacency::kSidesOnly));
  }
  const Points points = Weighted(Cloud({.rows = grid.units(), .cols = 4}), 100);
  ExpectSameTree(ConnectedWard(points, neighbors), PlainWard(points, neighbors));
}

}  // namespace
}  // namespace som::testing
