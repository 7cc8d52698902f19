#include <cmath>

#include "core/data/column_notes.h"
#include "core/data/one_hot.h"
#include "tests/core/io/fixtures.h"

namespace som::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string RolesWith(const RoleChoices& choices) {
  const Table table = Read("FL1-A,FL1-H,FL2-A,\"m [kg], dry\"\n1,2,3,4\n", {.roles = choices});
  std::string roles;
  for (const Column& column : table.columns()) roles += NameOf(column.role)[0];
  return roles;
}

TEST(Choices, TakeListsAndPatternsAndANameWins) {
  EXPECT_EQ(RolesWith({.ignore = {"*-A"}}), "ifif");
  EXPECT_EQ(RolesWith({.ignore = {"FL1-A,3"}}), "ifif");
  EXPECT_EQ(RolesWith({.ignore = {"m [kg], dry"}}), "fffi");
  EXPECT_EQ(RolesWith({.only = {"fl?-a"}}), "fifi");
  EXPECT_EQ(RolesWith({.ignore = {"FL*"}, .features = {"FL1-H"}}), "ifif");
  EXPECT_EQ(RolesWith({.ignore = {"*-H"}, .only = {"FL*"}}), "fifi");
  EXPECT_THAT(Refusal("a\n1\n", {.roles = {.only = {"b*"}}}),
              HasSubstr("no column matches \"b*\""));
}

TEST(OneHot, AddsEachCategoryOnce) {
  const RoleChoices choices{.one_hot = {"k*"}};
  const Table table = Read("a,k\n1,v\n2,u\n3,NA\n", {.roles = choices});
  EXPECT_EQ(Show(table), "a:feature=1|2|3 k:ignored='v'|'u'|'' k=u:feature=0|1| k=v:feature=1|0|");
  EXPECT_EQ(Show(table.WithRoles(choices).value()), Show(table));
}

TEST(OneHot, AMapKeepsItsCategoriesAndAnUnseenOneIsNoneOfThem) {
  const FeatureSpace space{{"k=a_b", "k=x", "n=1"}, {{}, {}, {}}};
  const auto rows = [&](const char* content) {
    const Samples samples = ToSamples(space, Read(content, {}, &space)).value();
    return std::vector(samples.rows.values().begin(), samples.rows.values().end());
  };
  EXPECT_THAT(rows("n,k\n1.0,a b\n2,new\n"), ElementsAre(1, 0, 1, 0, 0, 0));
  EXPECT_THAT(rows("n,k\n1,x\n"), ElementsAre(0, 1, 1));
}

std::vector<float> ValuesFor(const FeatureSpace& space, const Table& table) {
  const Samples samples = ToSamples(space, table).value();
  return {samples.rows.values().begin(), samples.rows.values().end()};
}

TEST(OneHot, AnotherLetterCaseCountsWhereOneCategoryFits) {
  const FeatureSpace space{{"k=True", "k=ab", "k=AB"}, {{}, {}, {}}};
  const Table table = Read("k,z\nTRUE,1\nAB,1\nAb,1\nNA,1\n", {}, &space);
  std::vector<float> values = ValuesFor(space, table);
  values.resize(9);
  EXPECT_THAT(values, ElementsAre(1, 0, 0, 0, 0, 1, 0, 0, 0));
  EXPECT_THAT(NotesOnUnseenCategories(space, table),
              ElementsAre(HasSubstr("such as \"Ab\", in 1 of 4 rows")));
}

TEST(OneHot, KeepsTheSpellingOfNumbers) {
  const Table table = Read("zip,a\n01,1\n1,1\n1.1,1\n1.10,1\n007,1\n",
                           {.roles = {.ignore = {"a"}, .one_hot = {"zip"}}});
  const FeatureSpace space = FitFeatureSpace(table, NormalizeMethod::kNone).value();
  EXPECT_THAT(space.names, ElementsAre("zip=007", "zip=01", "zip=1", "zip=1.1", "zip=1.10"));
  EXPECT_THAT(ValuesFor(space, Read("zip,a\n01,1\n", {}, &space)), ElementsAre(0, 1, 0, 0, 0));
  const std::vector<std::string> names = {"zip"};
  EXPECT_THAT(ValuesFor(space, Table::FromMatrix(Matrix(1, 1, 7), names).value()),
              ElementsAre(1, 0, 0, 0, 0));
}

TEST(OneHot, IsNormalisedOnlyWhereItsColumnIsNamed) {
  const Table table = Read("a,k\n2,u\n4,v\n6,v\n", {.roles = {.one_hot = {"k"}}});
  const auto first_row = [&](const std::vector<NormalizeRule>& rules) {
    const FeatureSpace space = FitFeatureSpace(table, NormalizeMethod::kVar, rules).value();
    std::vector<float> values = ValuesFor(space, table);
    values.resize(3);
    return values;
  };
  EXPECT_THAT(first_row({}), ElementsAre(-1, 1, 0));
  NormalizeRule rule;
  rule.chain = {{NormalizeMethod::kVar}};
  EXPECT_THAT(first_row({rule}), ElementsAre(-1, 1, 0));
  rule.columns = {"k"};
  EXPECT_FLOAT_EQ(first_row({rule})[1], 2 / std::sqrt(3.0F));
}

TEST(OneHot, AColumnStandsForItsCategories) {
  const Table table = Read("a,k\n2,u\n4,v\n", {.roles = {.one_hot = {"k"}}});
  EXPECT_THAT(table.WithRoles({.ignore = {"k"}})->ColumnsWith(Role::kFeature), ElementsAre(0));
  EXPECT_THAT(table.WithRoles({.only = {"k"}})->ColumnsWith(Role::kFeature), ElementsAre(2, 3));
  const std::vector<Column> features = {{"a"}, {"k=u"}, {"k=v"}};
  EXPECT_THAT(FindColumns(features, "k").value(), ElementsAre(1, 2));
}

TEST(Classes, ComeFromTheColumnThatExplainsTheFeatures) {
  const Table table = Read("site,kind,a\np,u,1\nq,u,2\np,v,11\nq,v,12\n");
  EXPECT_THAT(table.ColumnsWith(Role::kLabel), ElementsAre(1));
  EXPECT_THAT(Read("class,kind,a\np,u,1\nq,u,2\np,v,11\nq,v,12\n").ColumnsWith(Role::kLabel),
              ElementsAre(0, 1));
}

TEST(Classes, HaveOneUnicodeFormAndANoteOnLetterCase) {
  const Table table = Read("a,k,m\n1,\u00E9,5 kg\n2,e\u0301,6 kg\n3,\u00C9,7 kg\n4,\u00C9,8 kg\n");
  EXPECT_THAT(table.texts()[0].levels, ElementsAre("\u00E9", "\u00C9"));
  EXPECT_THAT(ColumnNotes(table, {}), ElementsAre(HasSubstr("has a unit in each cell"),
                                                  HasSubstr("has both \"é\" and \"É\"")));
}

}  // namespace
}  // namespace som::testing
