#include "core/map/grid.h"

#include <cmath>

#include "core/map/smoother.h"
#include "gmock/gmock.h"
#include "tests/core/support/reference.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

using ::testing::HasSubstr;

TEST(Grid, PlacesUnitsAsTheToolboxDoes) {
  for (const Json& each : ReferenceCases("unit_coords", 16)) {
    SCOPED_TRACE(each["id"]);
    const Grid grid = GridOf(each);
    const MatrixOf<double> expected = ToMatrix(each["out"]["coords"]);
    MatrixOf<double> actual(grid.units(), expected.cols());
    for (int32_t unit = 0; unit < grid.units(); ++unit) {
      std::copy_n(grid.Position(unit).begin(), actual.cols(), &actual(unit, 0));
    }
    ExpectClose(actual, expected, 1e-7);
  }
}

TEST(Grid, HasTheToolboxsDistancesAndNeighbours) {
  for (const Json& each : ReferenceCases("unit_distances", 42)) {
    SCOPED_TRACE(each["id"]);
    const Grid grid = GridOf(each);
    MatrixOf<double> distances(grid.units(), grid.units());
    for (int32_t a = 0; a < grid.units(); ++a) {
      const std::vector<int32_t> neighbors = each["out"]["neighbours"][a];
      EXPECT_EQ(grid.Neighbors(a, Adjacency::kSidesOnly), neighbors);
      for (int32_t b = 0; b < grid.units(); ++b) {
        distances(a, b) = std::sqrt(grid.SquaredDistance(grid.CellOf(a), grid.CellOf(b)));
        EXPECT_EQ(grid.Touch(a, b, Adjacency::kSidesOnly), std::ranges::count(neighbors, b) == 1);
      }
    }
    ExpectClose(distances, ToMatrix(each["out"]["distances"]), 1e-7);
  }
}

TEST(Grid, GivesEveryUnitOfAToroidAllItsNeighbours) {
  const Grid hexa = Grid::Create({{12, 7}, Lattice::kHexa, Shape::kToroid}).value();
  const Grid rect = Grid::Create({{12, 7}, Lattice::kRect, Shape::kToroid}).value();
  for (int32_t unit = 0; unit < hexa.units(); ++unit) {
    for (const auto& [grid, count] : {std::pair(hexa, 6U), std::pair(rect, 8U)}) {
      const std::vector<int32_t> neighbors = grid.Neighbors(unit, Adjacency::kWithDiagonals);
      EXPECT_EQ(neighbors.size(), count);
      for (int32_t next : neighbors) EXPECT_TRUE(grid.Touch(unit, next, Adjacency::kWithDiagonals));
    }
  }
}

TEST(Grid, RefusesImpossibleSizes) {
  const auto error = [](const GridSpec& spec) { return Grid::Create(spec).status().ToString(); };
  EXPECT_THAT(error({{0, 5}}), HasSubstr("0x5 is impossible"));
  EXPECT_THAT(error({{2'000'000'000, 2'000'000'000}}), HasSubstr("past the limit"));
  EXPECT_THAT(error({{3, 3, 3}, Lattice::kHexa}), HasSubstr("--lattice rect"));
  EXPECT_THAT(error({{11, 6}, Lattice::kHexa, Shape::kToroid}), HasSubstr("--size 12x6"));
}

void ExpectSmoothsPairByPair(const Grid& grid, const Neighborhood& neighborhood, int64_t width) {
  const Matrix input = Cloud({.rows = grid.units(), .cols = width});
  Smoother smoother(grid, neighborhood, width);
  for (const double radius : {2.6, 1.0, 0.0}) {
    MatrixOf<double> expected(grid.units(), smoother.values().cols());
    for (int32_t to = 0; to < grid.units(); ++to) {
      std::ranges::copy(input.row(to), &smoother.values()(to, 0));
      for (int32_t from = 0; from < grid.units(); ++from) {
        const double squared = grid.SquaredDistance(grid.CellOf(to), grid.CellOf(from));
        const double pull = neighborhood.At(squared, radius);
        for (int64_t j = 0; pull != 0 && j < width; ++j) expected(to, j) += pull * input(from, j);
      }
    }
    smoother.Smooth(radius);
    ExpectClose(smoother.values(), expected, 1e-12);
  }
}

TEST(Smoother, EqualsThePairwiseSumOnEveryGrid) {
  for (const GridSize size : {GridSize{4, 15}, {14, 3}, {1, 30}, {6, 1}, {2, 2}, {3, 2, 4}}) {
    for (const Lattice lattice : {Lattice::kHexa, Lattice::kRect}) {
      for (const Shape shape : {Shape::kSheet, Shape::kCyl, Shape::kToroid}) {
        for (const GridMetric metric : {GridMetric::kEuclidean, GridMetric::kManhattan}) {
          const absl::StatusOr<Grid> grid = Grid::Create({size, lattice, shape, metric});
          if (!grid.ok()) continue;
          SCOPED_TRACE(ToString(size) + NameOf(lattice) + NameOf(shape) + NameOf(metric));
          ExpectSmoothsPairByPair(*grid, {NeighborhoodKind::kGaussian}, 2);
          ExpectSmoothsPairByPair(*grid, {NeighborhoodKind::kBubble}, 2);
        }
      }
    }
  }
}

TEST(Smoother, EqualsThePairwiseSumOnWideValuesAndEverySimdTarget) {
  ForEachSimdTarget([] {
    const Grid grid = Grid::Create({{7, 3}}).value();
    ExpectSmoothsPairByPair(grid, {NeighborhoodKind::kGaussian}, 117);
    ExpectSmoothsPairByPair(grid, {NeighborhoodKind::kEp}, 117);
  });
}

}  // namespace
}  // namespace som::testing
