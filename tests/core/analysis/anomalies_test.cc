#include "core/analysis/anomalies.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <tuple>

#include "core/analysis/baseline.h"
#include "core/analysis/projector.h"
#include "core/train/train.h"
#include "gmock/gmock.h"
#include "tests/core/support/synthetic.h"

namespace som {
namespace {

using ::testing::ElementsAre;
using ::testing::IsNan;

enum class Outliers { kNone, kScattered, kOneTightGroup, kFiveGroups };

// Unit Gaussians around two centres. Every `period`th row is an outlier, 10 from the origin.
Table Rows(int64_t count, int64_t cols, uint64_t seed, Outliers kind, int64_t period) {
  std::mt19937_64 random(seed);
  std::normal_distribution<float> normal;
  Matrix rows(count, cols);
  for (int64_t i = 0; i < count; ++i) {
    const std::span<float> row = rows.row(i);
    std::ranges::generate(row, [&] { return normal(random); });
    if (kind == Outliers::kNone || i % period != 0) {
      row[0] += random() % 2 == 0 ? 2 : -2;
    } else if (kind == Outliers::kScattered) {
      const float length = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.F));
      for (float& value : row) value *= 10 / length;
    } else {
      const double angle = 1.5 + (kind == Outliers::kFiveGroups ? random() % 5 * 1.25 : 0);
      for (float& value : row) value *= 0.2F;
      row[cols - 2] += 10 * std::cos(angle);
      row[cols - 1] += 10 * std::sin(angle);
    }
  }
  return Table::FromMatrix(std::move(rows)).value();
}

Map Trained(const Table& table, const TrainOptions& options = {}) {
  TrainResult result = Train(table, options).value();
  EXPECT_EQ(RecordBaseline(result.matches, result.quality.hits, result.map), absl::OkStatus());
  return result.map;
}

Drift DriftOf(const Map& map, const Table& table, double quantile = kDefaultAnomalyQuantile) {
  const Samples samples = ToSamples(map.features, table).value();
  const Matches matches = Projector(map).Project(table, 1).value();
  return AnomalyJudge(map).MeasureDrift(samples.rows, matches, quantile).value();
}

class OnePercentOutliers : public ::testing::TestWithParam<std::tuple<Outliers, int, int>> {};

TEST_P(OnePercentOutliers, DoNotHideFreshOnes) {
  const auto [kind, rows, cols] = GetParam();
  const Map map = Trained(Rows(rows, cols, 1, kind, 100));
  EXPECT_GE(DriftOf(map, Rows(1000, cols, 2, kind, 1)).anomalous, 0.99);
  EXPECT_LE(DriftOf(map, Rows(4000, cols, 3, Outliers::kNone, 1)).anomalous, 0.04);
}

INSTANTIATE_TEST_SUITE_P(Anomalies, OnePercentOutliers,
                         ::testing::Combine(::testing::Values(Outliers::kScattered,
                                                              Outliers::kOneTightGroup,
                                                              Outliers::kFiveGroups),
                                            ::testing::Values(2000, 20000),
                                            ::testing::Values(2, 5, 20)));

TEST(Anomalies, ATightGroupOfOutliersIsCloseToUnitsOfItsOwn) {
  const Map map = Trained(Rows(20000, 5, 1, Outliers::kOneTightGroup, 100));
  const Table fresh = Rows(100, 5, 2, Outliers::kOneTightGroup, 1);
  const Matches matches = Projector(map).Project(fresh, 1).value();
  for (const Match& match : matches.values()) {
    EXPECT_LT(match.distance, QuantileOf(map.distance_quantiles, kDefaultAnomalyQuantile));
    EXPECT_THAT(map.outlying_units, ::testing::Contains(match.unit));
  }
}

TEST(Anomalies, CleanRowsKeepTheirPlainQuantiles) {
  const Table table = Rows(5001, 5, 1, Outliers::kNone, 1);
  const Map map = Trained(table);
  const Matches matches = Projector(map).Project(table, 1).value();
  std::vector<double> distances;
  for (const Match& match : matches.values()) distances.push_back(match.distance);
  std::ranges::sort(distances);
  ASSERT_EQ(map.distance_quantiles.size(), 1001);
  for (int i = 0; i <= 1000; ++i) EXPECT_NEAR(map.distance_quantiles[i], distances[5 * i], 1e-9);
  for (const double quantile : {0.5, 0.9, 0.99, 1.0}) {
    EXPECT_NEAR(DriftOf(map, table, quantile).anomalous, 1 - quantile, 1e-3);
  }
}

// 1% by the quantile, and a few more where a group's thin edge passes for outlying.
TEST(Anomalies, CleanRowsOfAnyShapeRaiseFewAlarms) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<float> uniform;
  for (const int cols : {1, 2, 3, 8}) {
    Matrix even(5000, cols);
    std::ranges::generate(even.values(), [&] { return uniform(random); });
    const Matrix clumped = testing::Cloud({.rows = 5000, .cols = cols, .clusters = 12});
    for (const Matrix& rows : {even, clumped}) {
      const Table table = Table::FromMatrix(rows).value();
      for (const int side : {3, 6, 20}) {
        EXPECT_LT(DriftOf(Trained(table, {.size = GridSize{side, side}}), table).anomalous, 0.03)
            << cols << " columns, side " << side;
      }
    }
  }
}

TEST(Anomalies, DriftGrowsWithTheShift) {
  const Map map = Trained(testing::CloudTable({.rows = 100'000, .cols = 4}),
                          {.size = GridSize{8, 8}, .schedule = TrainingLength::kShort});
  const auto shifted_by = [&](double offset) {
    return DriftOf(map, testing::CloudTable({.rows = 20'000, .cols = 4, .offset = offset}));
  };
  EXPECT_LT(shifted_by(0).shift, 0.02);
  EXPECT_NEAR(shifted_by(0).median / shifted_by(0).training_median, 1, 0.02);
  EXPECT_GT(shifted_by(1).shift, 0.1);
  EXPECT_EQ(shifted_by(30).shift, 1);
  EXPECT_EQ(shifted_by(30).anomalous, 1);
}

TEST(Anomalies, CausesAreSharesOfTheDistanceUnderTheMapsMeasure) {
  Map map = Trained(Rows(50, 4, 1, Outliers::kNone, 1), {.size = GridSize{1, 1}});
  map.codebook = Matrix(1, 4, 0);
  map.distance_quantiles = {2, 2};
  map.measure.mask = {1, 1, 4, 1};
  Matrix rows(2, 4, NAN);
  std::ranges::copy(std::vector<float>{3, NAN, -2, 0}, rows.data());
  Matches matches(2, 1, {kNoUnit, NAN});
  matches(0, 0) = {0, 5};
  const Anomalies found = AnomalyJudge(map).Judge(rows, matches, {}).value();
  EXPECT_THAT(found.scores, ElementsAre(2.5, IsNan()));
  EXPECT_THAT(std::vector(found.causes.data(), found.causes.data() + 6),
              ElementsAre(2, 0, -1, -1, -1, -1));
  EXPECT_EQ(found.shares(0, 0), 16.0 / 25);
  map.measure.metric = Metric::kManhattan;
  EXPECT_EQ(AnomalyJudge(map).Judge(rows, matches, {})->shares(0, 0), 8.0 / 11);
}

}  // namespace
}  // namespace som
