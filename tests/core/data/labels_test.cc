#include "tests/core/support/labels.h"

#include "core/data/row_labels.h"
#include "core/map/unit_labels.h"
#include "tests/core/io/fixtures.h"

namespace som::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using enum LabelAction;

std::string AfterEdit(const LabelEdit& edit, const std::string& column = "") {
  const Table table =
      Read("kind,x,size\na,1,big\n,2,small\nb,3,\n", {.roles = {.labels = {"kind", "size"}}});
  const absl::StatusOr<Table> edited = EditRowLabels(table, edit, column);
  return edited.ok() ? Show(*edited) : edited.status().ToString();
}

TEST(RowLabels, AddTakesTheFirstFreeColumn) {
  EXPECT_EQ(AfterEdit({kAdd, {}, {"n"}}),
            "kind:label='a'|'n'|'b' x:feature=1|2|3 size:label='big'|'small'|'n' "
            "label:label='n'|''|''");
}

TEST(RowLabels, ReplaceAndClearTouchOnlyTheChosenRows) {
  EXPECT_EQ(AfterEdit({kReplace, {{0, 0}, {2, 2}}, {"n"}}),
            "kind:label='n'|''|'n' x:feature=1|2|3 size:label=''|'small'|''");
  EXPECT_EQ(AfterEdit({kClear, {{0, 1}}}), "kind:label=''|''|'b' x:feature=1|2|3");
  EXPECT_EQ(AfterEdit({kClear}), "x:feature=1|2|3");
}

TEST(RowLabels, PruneClosesTheGaps) {
  EXPECT_EQ(AfterEdit({kPrune}),
            "kind:label='a'|'small'|'b' x:feature=1|2|3 size:label='big'|''|''");
}

TEST(RowLabels, AnEditCanKeepToOneColumn) {
  EXPECT_EQ(AfterEdit({kReplace, {{0, 0}}, {"n"}}, "size"),
            "kind:label='a'|''|'b' x:feature=1|2|3 size:label='n'|'small'|''");
  EXPECT_THAT(AfterEdit({kAdd, {{1, 1}}, {"n"}}, "note"), HasSubstr("note:label=''|'n'|''"));
}

TEST(RowLabels, ANumericLabelColumnBecomesText) {
  const Table table = Read("c,x\n7,1\n8,2\n").WithRoles({.labels = {"c"}}).value();
  EXPECT_EQ(Show(EditRowLabels(table, {kReplace, {{1, 1}}, {"n"}}).value()),
            "c:label='7'|'n' x:feature=1|2");
}

TEST(RowLabels, RefusalsNameTheCause) {
  EXPECT_THAT(AfterEdit({kAdd, {{1, 3}}, {"n"}}), HasSubstr("no row 3; they are counted from 0"));
  EXPECT_THAT(AfterEdit({kClear, {{2, 1}}}), HasSubstr("run backwards"));
  EXPECT_THAT(AfterEdit({kAdd}), HasSubstr("add takes a label"));
  EXPECT_THAT(AfterEdit({kPrune, {}, {"n"}}), HasSubstr("prune takes no label"));
  EXPECT_THAT(AfterEdit({kAdd, {}, {"\xff"}}), HasSubstr("not UTF-8"));
  EXPECT_THAT(AfterEdit({kAdd, {}, {"n"}}, "x"), HasSubstr("has the role feature"));
  EXPECT_THAT(AfterEdit({kClear}, "absent"), HasSubstr("there is no column"));
}

UnitLabels Voted() {
  return {ListsOf({{"a"}, {"b"}, {}}), ListsOf({{"a", "b"}, {"b"}, {}}), {3, 1, 5}};
}

TEST(UnitLabels, AddingKeepsAClassAndGivesOneWhereThereIsNone) {
  const UnitLabels labels = EditUnitLabels(Voted(), 3, {kAdd, {}, {"n"}}).value();
  EXPECT_EQ(TextsOf(labels.shown), (TextLists{{"a", "n"}, {"b", "n"}, {"n"}}));
  EXPECT_EQ(TextsOf(labels.classes), (TextLists{{"a", "b"}, {"b"}, {"n"}}));
  EXPECT_THAT(labels.votes, ElementsAre(3, 1, 5, 0));
}

TEST(UnitLabels, ReplacingAndClearingDropTheVotes) {
  const UnitLabels labels = EditUnitLabels(Voted(), 3, {kReplace, {{0, 0}}, {"n"}}).value();
  EXPECT_EQ(TextsOf(labels.classes), (TextLists{{"n"}, {"b"}, {}}));
  EXPECT_THAT(labels.votes, ElementsAre(0, 5));
  EXPECT_EQ(EditUnitLabels(Voted(), 3, {kClear}).value(), UnitLabels{});
}

TEST(UnitLabels, PruningClosesTheGaps) {
  const UnitLabels labels = WithoutVotes(ListsOf({{"", "a"}, {"b", "", "c"}}));
  EXPECT_EQ(TextsOf(EditUnitLabels(labels, 2, {kPrune}).value().shown),
            (TextLists{{"a"}, {"b", "c"}}));
}

TEST(UnitLabels, MustFitTheMap) {
  EXPECT_TRUE(Validate(Voted(), 3).ok());
  EXPECT_FALSE(Validate(Voted(), 4).ok());
  UnitLabels damaged = Voted();
  damaged.classes.codes[0] = 2;
  EXPECT_FALSE(Validate(damaged, 3).ok());
}

}  // namespace
}  // namespace som::testing
