#include "core/analysis/classify.h"

#include "core/analysis/projector.h"
#include "tests/core/io/fixtures.h"
#include "tests/core/support/labels.h"

namespace som::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;

// Unit 1 has no label. On the grid it lies between units 0 and 2, but its prototype is nearest 3's.
Map Chain() {
  Map map{.grid = Grid::Create({.size = {1, 4}}).value(),
          .codebook = Matrix(4, 1),
          .features = {{"x"}, {{}}}};
  std::ranges::copy(std::vector{0, 28, 10, 30}, map.codebook.data());
  map.labels = {ListsOf({{"b"}, {}, {"7.0"}, {"a"}}),
                ListsOf({{"b", "a"}, {}, {"7.0"}, {"a"}}),
                {3, 1, 0, 2},
                "kind"};
  return map;
}

Score ScoreOf(const std::string& csv) {
  const Map map = Chain();
  const Table table = Read(csv, {}, &map.features);
  return ScoreClasses(map, table.AsText(FindClassColumn(map, table).value()),
                      Projector(map).Project(table, 1).value())
      .value();
}

TEST(Classify, AUnitWithoutALabelTakesThatOfTheNearestPrototypeAndHasNoSupport) {
  const Map map = Chain();
  const Matches matches = Projector(map).Project(Read("x\n1\n27\n11\nNA\n"), 1).value();
  const std::vector<Verdict> verdicts = Classify(map, matches).value();
  ASSERT_THAT(map.labels.classes.names, ElementsAre("b", "a", "7.0"));
  EXPECT_THAT(verdicts[0], FieldsAre(0, 0, 4, 0.75));
  EXPECT_THAT(verdicts[1], FieldsAre(1, 3, 0, 1));
  EXPECT_THAT(verdicts[2], FieldsAre(2, 2, 0, 1));
  EXPECT_THAT(ClassShares(map.labels, 0), ElementsAre(0.75, 0.25, 0));
  EXPECT_FALSE(Classify(SmallMap(), matches).ok());
}

TEST(Score, CountsRowsThatHaveALabelAndAWinner) {
  const Score score = ScoreOf("x,other,kind\n0,u,b\n0,v,a\n28,u,a\n30,v,new\n30,u,\nNA,v,a\n");
  EXPECT_EQ(score.rows, 4);
  EXPECT_EQ(score.correct, 2);
  EXPECT_EQ(score.borrowed, 1);
  EXPECT_THAT(score.classes, ElementsAre("7.0", "a", "b", "new"));
  EXPECT_THAT(score.confusion.values(),
              ElementsAre(0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0));
}

TEST(Score, NumbersAreTheSameClassHoweverTheyAreSpelt) {
  EXPECT_EQ(ScoreOf("x,kind\n10,7\n10,8\n").correct, 1);
}

TEST(Score, TooManyClassesGiveTheAccuracyAlone) {
  std::string csv = "x,kind\n0,b\n";
  for (int i = 0; i < kMostConfusionClasses; ++i) csv += "0,k" + std::to_string(i) + "\n";
  const Score score = ScoreOf(csv);
  EXPECT_EQ(score.correct, 1);
  EXPECT_EQ(score.rows, kMostConfusionClasses + 1);
  EXPECT_TRUE(score.classes.empty());
}

}  // namespace
}  // namespace som::testing
