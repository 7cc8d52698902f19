#include "core/train/live_codebook.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/train/grid_pulls.h"
#include "core/train/rows.h"
#include "core/train/sweep.h"
#include "gmock/gmock.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

// Pulls the units about, and expects every ranking to be the one that Distance() gives.
void ExpectExactRanks(const Matrix& given, Matrix units, const Measure& measure) {
  Samples samples{.rows = given};
  if (measure.metric == Metric::kCosine) samples = ToUnitLength(samples, measure.mask);
  LiveCodebook live =
      LiveCodebook::Create(units, measure, SummarizeColumns(samples.rows), false).value();
  for (const int64_t i : RowsThatCount(samples)) {
    live.Present(samples.rows.row(i));
    std::ranges::fill(live.pulls(), 0);
    live.CopyTo(units);
    std::vector<double> distances;
    for (int64_t unit = 0; unit < units.rows(); ++unit) {
      distances.push_back(Distance(measure, samples.rows.row(i), units.row(unit)));
    }
    std::vector<int32_t> ranking(units.rows());
    std::iota(ranking.begin(), ranking.end(), 0);
    std::ranges::stable_sort(ranking, {}, [&](int32_t unit) { return distances[unit]; });
    for (const int64_t count : {int64_t{1}, int64_t{19}, units.rows()}) {
      ASSERT_TRUE(std::ranges::equal(live.Nearest(count), std::span(ranking).first(count)))
          << "row " << i << ", the nearest " << count;
    }
    live.pulls()[ranking[0]] = 0.1F;
  }
}

Matrix Scaled(Matrix matrix, float factor) {
  for (float& value : matrix.values()) value *= factor;
  return matrix;
}

class EveryMetric : public ::testing::TestWithParam<Metric> {};

TEST_P(EveryMetric, RanksUnitsExactlyWhereFloat32CannotTellThemApart) {
  constexpr int64_t kCols = 21;
  // Copies of three units, which differ in the last bits or not at all.
  Matrix twins = Cloud({.rows = 85, .cols = kCols, .seed = 1});
  for (int64_t unit = 3; unit < twins.rows(); ++unit) {
    std::ranges::copy(twins.row(unit % 3), twins.row(unit).begin());
    if (unit % 4 != 0) twins(unit, unit % kCols) *= 1 + 0x1p-22F;
  }
  std::vector<double> mask(kCols, 1e-20);
  mask[0] = 0;
  mask[1] = mask[2] = mask[3] = 1e20;
  const Matrix rows = Cloud({.rows = 12, .cols = kCols});
  const Matrix holes = Cloud({.rows = 12, .cols = kCols, .missing = 0.3});
  ForEachSimdTarget([&] {
    ExpectExactRanks(rows, twins, {GetParam()});
    ExpectExactRanks(holes, twins, {GetParam(), mask});
    ExpectExactRanks(Cloud({.rows = 12, .cols = kCols, .offset = 1e4}),
                     Cloud({.rows = 85, .cols = kCols, .seed = 1, .offset = 1e4}), {GetParam()});
    for (const float factor : {1e-22F, 1e-38F, 1e19F, 1e36F}) {
      ExpectExactRanks(Scaled(rows, factor), Scaled(twins, factor), {GetParam()});
    }
  });
}

INSTANTIATE_TEST_SUITE_P(LiveCodebook, EveryMetric,
                         ::testing::Values(Metric::kEuclidean, Metric::kManhattan,
                                           Metric::kChebyshev, Metric::kCosine),
                         [](const auto& each) { return NameOf(each.param); });

void ExpectPullsOfTheNeighborhood(const Grid& grid, const Neighborhood& neighborhood) {
  GridPulls fast(grid, neighborhood);
  Buffer<float> pulls(RoundUp(grid.units(), kUnitGroup), 1);
  for (int32_t winner = 0; winner < grid.units(); winner += 5) {
    const double radius = std::array{0.0, 1.0, 2.0, 2.6}[winner % 4];
    fast.Set(winner, radius, 0.5, pulls);
    for (int32_t unit = 0; unit < std::ssize(pulls); ++unit) {
      const double squared = grid.SquaredDistance(grid.CellOf(winner), grid.CellOf(unit));
      ASSERT_NEAR(pulls[unit], unit < grid.units() ? 0.5 * neighborhood.At(squared, radius) : 0,
                  2e-7);
    }
  }
}

TEST(GridPulls, AreTheNeighborhoodsOnEveryKindOfGrid) {
  using enum Lattice;
  using enum Shape;
  ForEachSimdTarget([] {
    for (const GridSpec& spec : {GridSpec{{11, 7}, kHexa, kSheet},
                                 {{18, 3}, kHexa, kToroid, GridMetric::kManhattan},
                                 {{5, 6}, kHexa, kCyl},
                                 {{1, 33}, kRect, kCyl},
                                 {{19, 1}, kHexa, kSheet},
                                 {{1, 6, 4}, kRect, kSheet},
                                 {{4, 3, 5}, kRect, kToroid, GridMetric::kChebyshev}}) {
      for (const std::string_view name : NamesOf(NeighborhoodKind{})) {
        SCOPED_TRACE(ToString(spec.size) + " " + std::string(name));
        ExpectPullsOfTheNeighborhood(Grid::Create(spec).value(),
                                     {EnumFromName<NeighborhoodKind>(name).value(), -0.25});
      }
    }
  });
}

TEST(Neighborhood, HasAHatAndADoubleCylinder) {
  const Neighborhood hat{NeighborhoodKind::kMexicanHat};
  EXPECT_EQ(hat.At(0, 3), 1);
  EXPECT_EQ(hat.At(36, 3), 0);
  EXPECT_DOUBLE_EQ(hat.At(72, 3), -std::exp(-4));
  const Neighborhood cylinder{NeighborhoodKind::kDoubleCylinder, 0.3};
  EXPECT_THAT((std::array{cylinder.At(4, 2), cylinder.At(5, 2), cylinder.At(16, 2),
                          cylinder.At(17, 2), cylinder.At(1, 0)}),
              ::testing::ElementsAre(1, 0.3, 0.3, 0, 0));
}

}  // namespace
}  // namespace som::testing
