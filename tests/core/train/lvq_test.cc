#include <cmath>

#include "core/analysis/classify.h"
#include "core/train/train.h"
#include "gmock/gmock.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

using ::testing::HasSubstr;

// Rows of one feature, and a class that is a number.
Table Labelled(const std::vector<std::array<float, 2>>& values_and_classes) {
  Matrix rows(std::ssize(values_and_classes), 2);
  for (int64_t i = 0; i < rows.rows(); ++i) std::ranges::copy(values_and_classes[i], &rows(i, 0));
  return Table::FromMatrix(rows).value().WithRoles({.labels = {"2"}}).value();
}

// Units at 0, 10 and 14. The last has no class, so it borrows that of the second.
Map ThreeUnits() {
  return ImportMap({Labelled({{0, 1}, {10, 2}, {14, NAN}}), GridSize{1, 3}}, {}).value();
}

TEST(Lvq, PullsTheWinnerToItsOwnClassAndPushesItFromOthers) {
  const Table table = Labelled({{2, 1}, {-9, NAN}, {8, 1}, {20, 2}, {3, 7}});
  const TrainOptions options{.schedule = std::vector<Phase>{{1, 0, 0, 0.5, RateDecay::kReciprocal}},
                             .algorithm = Algorithm::kLvq,
                             .order = Order::kFile};
  const Map map = Train(table, options, ThreeUnits()).value().map;
  EXPECT_FLOAT_EQ(map.codebook(0, 0), 2.0 / 2 - 2.0 / 8);
  EXPECT_FLOAT_EQ(map.codebook(1, 0), 10 + 2.0 / 4);
  EXPECT_FLOAT_EQ(map.codebook(2, 0), 14 + 6.0 / 6);
  EXPECT_TRUE(map.labels == ThreeUnits().labels);
}

TEST(Lvq, ClassifiesBetterThanTheMapThatItStartsFrom) {
  Matrix rows = Cloud({.rows = 3'000, .cols = 5, .separation = 0});
  for (int64_t i = 0; i < rows.rows(); ++i) rows(i, 4) = rows(i, 0) + rows(i, 3) > 0.5 ? 1 : 0;
  const Table table = Table::FromMatrix(rows).value().WithRoles({.labels = {"5"}}).value();
  const auto mistakes = [&](const TrainResult& result) {
    const Score score = ScoreClasses(result.map, table.AsText(4), result.matches).value();
    return score.rows - score.correct;
  };
  const TrainResult before = Train(table, {.size = GridSize{5, 5}}).value();
  const TrainResult after = Train(table, {.algorithm = Algorithm::kLvq}, before.map).value();
  EXPECT_LT(mistakes(after), 0.7 * mistakes(before));
  EXPECT_EQ(after.map.radius, before.map.radius);
}

TEST(Lvq, SaysWhatItLacks) {
  const auto error = [](const Table& table, const Map& map, Schedule schedule = {}) {
    const TrainOptions options{.schedule = std::move(schedule), .algorithm = Algorithm::kLvq};
    return Train(table, options, map).status().ToString();
  };
  const Table table = Labelled({{2, 1}});
  Map unlabelled = ThreeUnits();
  unlabelled.labels = {};
  EXPECT_THAT(error(table, unlabelled), HasSubstr("fine-tunes a labelled map"));
  EXPECT_THAT(error(CloudTable({.rows = 3, .cols = 1}), ThreeUnits()), HasSubstr("rows' classes"));
  EXPECT_THAT(error(Labelled({{2, 7}}), ThreeUnits()), HasSubstr("one of the map's classes"));
  EXPECT_THAT(error(table, ThreeUnits(), std::vector<Phase>{{1, 1, 1}}), HasSubstr("radius 0"));
}

}  // namespace
}  // namespace som::testing
