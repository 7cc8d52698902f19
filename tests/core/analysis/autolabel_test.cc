#include "core/analysis/autolabel.h"

#include "core/analysis/projector.h"
#include "core/io/archive.h"
#include "core/train/train.h"
#include "tests/core/io/fixtures.h"
#include "tests/core/support/labels.h"
#include "tests/core/support/reference.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Table Iris() { return ReadTable(MapFile(SOM_TEST_DATA "/iris.data").value(), {}).value(); }

TextLists RowLabels(const Table& table) {
  return TextsOf(LabelsIn(table, table.ColumnsWith(Role::kLabel)));
}

TEST(Autolabel, MatchesTheToolbox) {
  for (const Json& test_case : ReferenceCases("autolabel", 11)) {
    SCOPED_TRACE(test_case["id"]);
    const Map map = MapOf(test_case);
    const Table rows = TableOf(test_case);
    const Matches matches = Projector(map).Project(rows, 1).value();
    const LabelMode mode = EnumFromName<LabelMode>(test_case["mode"].get<std::string>()).value();
    const TextLists source = test_case.value("source_labels", RowLabels(Iris()));
    const TextLists expected = test_case["out"]["labels"];
    if (test_case["direction"] == "map_to_data") {
      EXPECT_EQ(RowLabels(LabelRows(rows, matches, WithoutVotes(ListsOf(source)), mode).value()),
                expected);
      continue;
    }
    RoleChoices roles;
    for (const int column : test_case.value("label_columns", std::vector<int>())) {
      roles.labels.push_back(std::to_string(map.codebook.cols() + column + 1));
    }
    const Table table = Labelled(rows, source).WithRoles(roles).value();
    const UnitLabels old = WithoutVotes(ListsOf(test_case.value("existing_labels", TextLists())));
    EXPECT_EQ(TextsOf(Joined(old, LabelUnits(table, matches, map.grid.units(), mode)).shown),
              expected);
  }
}

Matches Winners(const std::vector<int32_t>& units) {
  Matches matches(std::ssize(units), 1);
  for (size_t row = 0; row < units.size(); ++row) matches(row, 0).unit = units[row];
  return matches;
}

TEST(Autolabel, TheClassIsTheMajorityOfTheFirstColumnInEveryMode) {
  const Table table = Read("x,kind,size\n1,a,big\n2,b,big\n3,b,big\n4,,big\n5,c,big\n",
                           {.roles = {.labels = {"kind", "size"}}});
  for (const LabelMode mode : {LabelMode::kVote, LabelMode::kAdd, LabelMode::kFreq}) {
    const UnitLabels labels = LabelUnits(table, Winners({0, 0, 0, 2, kNoUnit}), 3, mode);
    EXPECT_EQ(TextsOf(labels.classes), (TextLists{{"b", "a"}, {}, {}}));
    EXPECT_THAT(labels.VotesOf(0), ElementsAre(2, 1));
    EXPECT_EQ(labels.ClassOf(2), kNoClass);
  }
}

TEST(Autolabel, ManyRowsAreCountedAlikeAtAnyThreadCount) {
  constexpr int kRows = 140'000;
  std::vector<int32_t> winners;
  TextLists texts;
  for (int row = 0; row < kRows; ++row) {
    winners.push_back(row % 70);
    texts.push_back({row / 70 % 4 == 0 ? "rare" : "common"});
  }
  const Table table = Labelled(CloudTable({.rows = kRows, .cols = 1}), texts);
  UnitLabels alone;
  UnitLabels labels;
  WithThreads(1, [&] { alone = LabelUnits(table, Winners(winners), 70, LabelMode::kFreq); });
  WithThreads(5, [&] { labels = LabelUnits(table, Winners(winners), 70, LabelMode::kFreq); });
  EXPECT_EQ(labels, alone);
  EXPECT_EQ(TextsOf(labels.shown), TextLists(70, {"common(1500)", "rare(500)"}));
}

TEST(Autolabel, RowsKeepTheirOwnLabels) {
  const Table table = Read("x,kind\n1,a\n2,\n3,b\n", {.roles = {.labels = {"kind"}}});
  const UnitLabels labels = WithoutVotes(ListsOf({{"u", "v", "v"}, {}}));
  EXPECT_EQ(Show(LabelRows(table, Winners({1, 0, kNoUnit}), labels, LabelMode::kVote).value()),
            "x:feature=1|2|3 kind:label='a'|''|'b' map_label:label=''|'v'|''");
  EXPECT_THAT(LabelRows(table, Winners({0, 0, 0}), {}, LabelMode::kAdd).status().ToString(),
              HasSubstr("the map has no labels"));
}

TEST(Calibration, TrainingOnLabelledRowsIsAVoteOnTheirWinners) {
  const Table iris = Iris();
  const Map map = Train(iris, {}).value().map;
  const Matches matches = Projector(map).Project(iris, 1).value();
  ASSERT_TRUE(map.labels.classifies());
  EXPECT_EQ(map.labels, LabelUnits(iris, matches, map.grid.units(), LabelMode::kVote));
  EXPECT_TRUE(Train(CloudTable({.rows = 20, .cols = 2}), {}).value().map.labels.empty());
}

TEST(Calibration, LabelsAndTheLastRadiusSurviveTheArchive) {
  const Map map =
      Train(Iris(),
            {.schedule = std::vector<Phase>{{.epochs = 3, .radius_start = 2, .radius_end = 0.75}}})
          .value()
          .map;
  EXPECT_EQ(map.radius, 0.75);
  EXPECT_EQ(LoadMap(OwnBytes(Written([&](ByteSink sink) { return SaveMap(map, sink); }))).value(),
            map);
}

TEST(CodFiles, BringTheirLabelsToTheMap) {
  for (const Json& test_case : ReferenceCases("files", 4)) {
    if (!test_case["out"].contains("codebook")) continue;
    const Bytes bytes = MapFile(SOM_TEST_DATA "/" + test_case["file"].get<std::string>()).value();
    const Map map = ImportMap(ReadCodebook(bytes, {}).value(), {}).value();
    TextLists labels = TextsOf(map.labels.shown);
    labels.resize(map.grid.units());
    EXPECT_EQ(labels, test_case["out"]["labels"].get<TextLists>());
  }
}

TEST(CodFiles, KeepEachUnitsLabels) {
  Map map = SmallMap();
  map.labels = WithoutVotes(ListsOf({{}, {"a", "b"}, {}, {"", "c"}, {"7"}, {}}));
  const std::string file =
      Written([&](ByteSink sink) { return WriteCodebook(map, Format::kSompak, true, sink); });
  EXPECT_EQ(ImportMap(ReadCodebook(OwnBytes(file), {}).value(), {}).value().labels.shown.ends,
            map.labels.shown.ends);
  EXPECT_THAT(file, HasSubstr("\n0.25 11 a b\n0.75 13 NA c\n"));
}

}  // namespace
}  // namespace som::testing
