#include "core/data/feature_space.h"

#include "tests/core/io/fixtures.h"

namespace som::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

FeatureSpace Unscaled(const std::vector<std::string>& names) {
  return {names, std::vector<Normalization>(names.size())};
}

std::vector<float> SamplesOf(const FeatureSpace& space, const Table& table) {
  const Samples samples = ToSamples(space, table).value();
  return {samples.rows.values().begin(), samples.rows.values().end()};
}

std::string WhyNot(const FeatureSpace& space, const Table& table) {
  return ToSamples(space, table).status().ToString();
}

TEST(FeatureSpace, FitsTheFeaturesAloneAndUndoesItsScaling) {
  const Table table =
      Read("w,a,k\n1,1000000001,u\n2,1000000003,v\n0,1000000005,u\n", {.roles = {.weight = "w"}});
  const FeatureSpace space = FitFeatureSpace(table, NormalizeMethod::kVar).value();
  EXPECT_THAT(space.names, ElementsAre("a"));
  EXPECT_THAT(SamplesOf(space, table), ElementsAre(-1, 0, 1));
  const Samples samples = ToSamples(space, table).value();
  EXPECT_THAT(samples.weights, ElementsAre(1, 2, 0));
  EXPECT_EQ(ToOriginalUnits(space, samples.rows)(2, 0), 1000000005);
}

TEST(FeatureSpace, MatchesByNameWhateverTheOrder) {
  EXPECT_THAT(SamplesOf(Unscaled({"a", "b"}), Read("b,z,a\n1,2,3\n")), ElementsAre(3, 1));
  EXPECT_THAT(SamplesOf(Unscaled({"a", "b"}), Read("b,a\n1,2\n")), ElementsAre(2, 1));
  EXPECT_THAT(SamplesOf(Unscaled({"a_b", "c d"}), Read("c_d,a b\n1,2\n")), ElementsAre(2, 1));
}

TEST(FeatureSpace, MatchesWordsInAnyCase) {
  EXPECT_THAT(SamplesOf(Unscaled({"body_mass", "age"}), Read("AGE,Body Mass\n1,2\n")),
              ElementsAre(2, 1));
  EXPECT_THAT(SamplesOf(Unscaled({"age"}), Read("AGE,age\n1,2\n")), ElementsAre(2));
}

TEST(FeatureSpace, NeverGuessesAColumn) {
  EXPECT_THAT(WhyNot(Unscaled({"age"}), Read("AGE,Age\n1,2\n")), HasSubstr("the rows spell it"));
  EXPECT_THAT(WhyNot(Unscaled({"a", "b"}), Read("a,c\n1,2\n")),
              HasSubstr("needs column \"b\", but the rows have only \"a\", \"c\""));
  EXPECT_THAT(WhyNot(Unscaled({"T"}), Read("t\n1\n")), HasSubstr("the rows spell it \"t\""));
  EXPECT_THAT(WhyNot(Unscaled({"a b", "a_b"}), Read("a_b,c\n1,2\n")), HasSubstr("column \"a b\""));
  EXPECT_THAT(WhyNot(Unscaled({"a"}), Read("a,b\nu,2\n")), HasSubstr("holds text"));
}

TEST(FeatureSpace, MatchesByPositionWhenASideHasNoNames) {
  EXPECT_THAT(SamplesOf(Unscaled({"a", "b"}), Read("1,u,2\n")), ElementsAre(1, 2));
  EXPECT_THAT(SamplesOf({{}, {{}, {}}}, Read("b,a\n1,2\n")), ElementsAre(1, 2));
  EXPECT_THAT(WhyNot(Unscaled({"a", "b"}), Read("1,2,4\n")),
              HasSubstr("the map has 2 features but the rows have 3"));
}

TEST(FeatureSpace, SharesRowsThatNeedNoChange) {
  Table table = Table::FromMatrix(Matrix(3, 2, 5.0F)).value();
  const Samples samples =
      ToSamples(FitFeatureSpace(table, NormalizeMethod::kNone).value(), table).value();
  EXPECT_EQ(samples.rows.data(), std::get<MatrixView>(table.numbers()).data());
  table = {};
  EXPECT_EQ(samples.rows(2, 1), 5);
}

TEST(FeatureSpace, RefusesValuesThatTheKernelsCannotTake) {
  EXPECT_THAT(WhyNot(Unscaled({"b"}), Read("a,b\n1,2\n3,1e39\n")),
              HasSubstr("row 2, column \"b\": the value is too large"));
  const ReadOptions weighted{.roles = {.weight = "w"}};
  EXPECT_THAT(WhyNot(Unscaled({"a"}), Read("a,w\n1,2\n3,-1\n", weighted)),
              HasSubstr("row 2, column \"w\": the weight is -1"));
  EXPECT_THAT(WhyNot(Unscaled({"a"}), Read("a,w\n1,\n3,1\n", weighted)),
              HasSubstr("row 1, column \"w\": the weight is missing"));
  EXPECT_THAT(
      FitFeatureSpace(Read("a\n1e200\n-1e200\n"), NormalizeMethod::kVar).status().ToString(),
      HasSubstr("column \"a\" has values too large"));
}

TEST(Table, ChosenRolesReplaceTheGuessedOnes) {
  const Table table = Read("who,a,b,k\nann,1,2,u\nbob,3,4,u\ncy,5,6,v\n");
  EXPECT_EQ(Show(table.WithRoles({.labels = {"B"}, .id = "2"}).value()),
            "who:ignored='ann'|'bob'|'cy' a:id=1|3|5 b:label=2|4|6 k:ignored='u'|'u'|'v'");
  EXPECT_THAT(table.WithRoles({.weight = "k"}).status().ToString(), HasSubstr("holds text"));
  EXPECT_THAT(table.WithRoles({.id = "a", .ignore = {"a"}}).status().ToString(),
              HasSubstr("both id and ignored"));
}

TEST(Table, RefusesPartsThatDoNotFit) {
  const Matrix numbers(2, 1);
  const auto refusal = [&](const std::vector<Column>& columns,
                           const std::vector<TextColumn>& texts) {
    return Table::Create(columns, numbers.view(), nullptr, texts).status().ToString();
  };
  const Column label{"k", Role::kLabel, true};
  EXPECT_THAT(refusal({{"a"}, {"b"}}, {}), HasSubstr("2 numeric"));
  EXPECT_THAT(refusal({{"\xED\xA0\x80"}}, {}), HasSubstr("not UTF-8"));
  EXPECT_THAT(refusal({{"a"}, label}, {{{"u"}, {0}}}), HasSubstr("each of the 2 rows"));
  EXPECT_THAT(refusal({{"a"}, label}, {{{"u"}, {0, 1}}}), HasSubstr("each of the 2 rows"));
}

}  // namespace
}  // namespace som::testing
