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
