#include "core/io/esom.h"

#include "tests/core/io/fixtures.h"

namespace som::testing {
namespace {

using ::testing::HasSubstr;

TEST(Esom, TrustsTheTypesOfColumnsOverTheirCount) {
  EXPECT_EQ(Show(Read("# made by hand\r\n% 2\r\n% 3\r\n% 9 1 0 1\r\n% Key\tbody mass\tk\tc\t\r\n"
                      "7\t0.5 u 1\r\n9\tNaN v 2 \r\n")),
            "Key:id='7'|'9' body mass:feature=0.5| k:ignored='u'|'v' c:feature=1|2");
  EXPECT_THAT(Refusal("% 3\n% 2\n% 9 1\n1 5\n2 6\n"), HasSubstr("gives 3 rows, but there are 2"));
  EXPECT_THAT(Refusal("% 1\n% 2\n% 9 1\n% Key a\n1 oops\n"), HasSubstr("line 5, column \"a\""));
}

TEST(Esom, WritesRowsBehindAKey) {
  const Table table = Read("id,a b,c,k\n7,0.5,,u\n9,1,2,v\n", {.roles = {.id = "id"}});
  EXPECT_EQ(Written([&](ByteSink sink) { return WriteTable(table, Format::kLrn, sink); }),
            "% 2\n% 3\n% 9\t1\t1\n% Key\ta_b\tc\n7\t0.5\tNaN\n9\t1\t2\n");
}

TEST(Esom, ListsUnitsRowByRow) {
  const std::string file =
      Written([](ByteSink sink) { return WriteCodebook(SmallMap(), Format::kWts, true, sink); });
  EXPECT_EQ(file, "%2 3\n%2\n0 10\n0.5 12\n1 14\n0.25 11\n0.75 13\n1.25 15\n");
  const Codebook codebook = ReadCodebook(OwnBytes(file), {}).value();
  EXPECT_EQ(codebook.size, (GridSize{2, 3}));
  EXPECT_EQ(Show(codebook.vectors), ":feature=0|0.25|0.5|0.75|1|1.25 :feature=10|11|12|13|14|15");
}

TEST(Esom, WritesWinnersAndHeights) {
  std::string winners = BmHeader(SmallMap().grid, 1);
  AppendBmLine(0, {.row = 1, .col = 2}, winners);
  EXPECT_EQ(winners, "%2 3\n%1\n0 1 2");
  const std::vector<double> heights = {1, 2, 3, 4, 5, 6.5};
  EXPECT_EQ(Written([&](ByteSink sink) {
              return WriteUmx({heights.data(), 2, 3}, sink);
            }),
            "%2 3\n1 2 3\n4 5 6.5\n");
}

}  // namespace
}  // namespace som::testing
