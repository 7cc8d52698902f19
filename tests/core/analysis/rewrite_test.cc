#include "core/analysis/rewrite.h"

#include "core/analysis/projector.h"
#include "tests/core/io/fixtures.h"

namespace som::testing {
namespace {

using ::testing::HasSubstr;

// Unit u of SmallMap() is a body mass of 1e9 + u / 2 at the age of 10 + u.
constexpr char kRows[] =
    "age,kind,body mass,other\n12.1,u,NA,NA\nNA,v,1000000002.125,7\nNA,u,NA,8\n";

template <typename Rewrite>
std::string Rewritten(Rewrite rewrite, const Map& map, const Table& table) {
  const Table result = rewrite(map, table, Projector(map).Project(table, 1).value()).value();
  return Written([&](ByteSink sink) { return WriteTable(result, Format::kCsv, sink); });
}

TEST(Quantize, GivesPrototypesInOriginalUnitsAndLeavesTheRest) {
  EXPECT_EQ(Rewritten(Quantize, SmallMap(), Read(kRows)),
            "age,kind,body mass,other\n12,u,1000000001,\n14,v,1000000002,7\n,u,,8\n");
}

TEST(FillIn, TouchesOnlyTheMissingFeatures) {
  EXPECT_EQ(Rewritten(FillIn, SmallMap(), Read(kRows)),
            "age,kind,body mass,other\n12.1,u,1000000001,\n14,v,1000000002.125,7\n,u,,8\n");
}

TEST(FillIn, ScalesACosineMapsPrototypeToTheRow) {
  Map map{.codebook = Matrix(1, 2, 0.5F), .features = {{}, {{}, {}}}, .measure = {Metric::kCosine}};
  map.codebook(0, 1) = 0.75F;
  EXPECT_EQ(Rewritten(FillIn, map, Read("100,NA\nNA,3\n")), "100,150\n2,3\n");
}

std::string Predicted(const std::string& feature, const std::string& csv) {
  const Map map = SmallMap();
  const auto absent = AbsentFeatures::Find(map.features, {&feature, 1});
  if (!absent.ok()) return absent.status().ToString();
  const absl::StatusOr<Table> table = absent->AddTo(Read(csv, {}, &absent->present()));
  return table.ok() ? Rewritten(FillIn, map, *table) : table.status().ToString();
}

TEST(FillIn, PredictsAColumnThatTheRowsLack) {
  EXPECT_EQ(Predicted("body mass", "kind,age\nu,11\nv,15\n"),
            "kind,body mass,age\nu,1000000000.5,11\nv,1000000002.5,15\n");
  EXPECT_EQ(Predicted("2", "1000000001\n1000000001.5\n"), "1000000001,12\n1000000001.5,13\n");
  EXPECT_THAT(Predicted("height", "age\n1\n"), HasSubstr("there is no column \"height\""));
  EXPECT_THAT(Predicted("age", kRows), HasSubstr("have column \"age\" already"));
}

TEST(NormalizedRows, AreWhatTheMapSees) {
  EXPECT_EQ(Show(NormalizedRows(SmallMap().features, Read(kRows)).value()),
            "age:feature=12.1|| kind:label='u'|'v'|'u' body mass:feature=|1.0625| "
            "other:feature=|7|8");
}

}  // namespace
}  // namespace som::testing
