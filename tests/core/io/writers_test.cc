#include "tests/core/io/fixtures.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

using ::testing::HasSubstr;

std::string FileOf(const Table& table, Format format) {
  return Written([&](ByteSink sink) { return WriteTable(table, format, sink); });
}

std::string FileOf(const Map& map, Format format, bool normalized = false) {
  return Written([&](ByteSink sink) { return WriteCodebook(map, format, normalized, sink); });
}

Table Labelled(const std::vector<std::string>& labels) {
  const auto numbers = std::make_shared<Matrix>(std::ssize(labels), 1, 1.0F);
  TextColumn text{labels};
  for (int32_t code = 0; code < std::ssize(labels); ++code) text.codes.push_back(code);
  return Table::Create({{"=a"}, {"k", Role::kLabel, true}}, numbers->view(), numbers, {text})
      .value();
}

TEST(WriteCsv, ATableReadsBackEqual) {
  for (const Table& table : {
           Read("a,b,k\n0.1,1e-300,u\n1000000001.5,,v\n-3,1e22,u\n"),
           Read("a,b\n1,2\nNA,NA\n"),
           Read("x\nNA\n1\nNA\n"),
           Read("400,410\nNA,NA\n1,2\n", {.header = true}),
           Read("1,2.5\n3,4\n"),
           Labelled(
               {"=1+1", "'=1", "-5", "'-5", "@a", " b ", "NA", "", "a,\"b\"\r\nc;=d", "'s", "x"}),
       }) {
    EXPECT_EQ(Show(Read(FileOf(table, Format::kCsv))), Show(table));
  }
}

TEST(WriteCsv, TextCannotBecomeAFormula) {
  EXPECT_EQ(FileOf(Labelled({"=1+1", "+a", "-2+3", "@a", "\t=1", "u;=1", "-5"}), Format::kCsv),
            "'=a,k\n1,'=1+1\n1,'+a\n1,'-2+3\n1,'@a\n1,\"'\t=1\"\n1,\"u;=1\"\n1,-5\n");
}

TEST(WriteTable, EveryFormatKeepsEveryBitOfALargeTable) {
  const Table table = CloudTable({.rows = 30'000, .cols = 5, .missing = 0.02});
  for (const Format format : {Format::kCsv, Format::kSompak, Format::kNpy}) {
    const Table read = Read(FileOf(table, format));
    ASSERT_EQ(read.rows(), table.rows());
    for (int64_t i = 0; i < table.rows() * 5; ++i) {
      const double wanted = table.NumberAt(i / 5, i % 5);
      const double found = read.NumberAt(i / 5, i % 5);
      ASSERT_TRUE(found == wanted || (std::isnan(found) && std::isnan(wanted))) << NameOf(format);
    }
  }
}

TEST(WriteTable, StopsAtTheSinksError) {
  for (const Format format : {Format::kCsv, Format::kSompak, Format::kNpy}) {
    int calls = 0;
    const auto full_disk = [&](std::string_view) { return ++calls, absl::InternalError("full"); };
    EXPECT_EQ(WriteTable(Read("a\n1\n"), format, full_disk), absl::InternalError("full"));
    EXPECT_EQ(calls, 1);
  }
}

TEST(WriteSompak, KeepsNamesGapsLabelsAndWeights) {
  const Table table = Read("a b,c,k,l,w\n1,,u v,,2\n0.1,3,,z,1\n",
                           {.roles = {.labels = {"k", "l"}, .weight = "w"}});
  const std::string content = FileOf(table, Format::kSompak);
  EXPECT_EQ(content, "2\n#n a_b c\n#l k l\n1 x u_v weight=2\n0.1 3 NA z weight=1\n");
  EXPECT_EQ(Show(Read(content)),
            "a_b:feature=1|0.1 c:feature=|3 weight:weight=2|1 k:label='u_v'|'' l:label=''|'z'");
}

TEST(Codebook, CodListsTheUnitsRowByRow) {
  EXPECT_EQ(FileOf(SmallMap(), Format::kSompak, /*normalized=*/true),
            "2 rect 3 2 bubble\n#n body_mass age\n0 10\n0.5 12\n1 14\n0.25 11\n0.75 13\n1.25 15\n");
}

TEST(Codebook, CsvGivesEachUnitsPlaceAndOriginalUnits) {
  EXPECT_THAT(FileOf(SmallMap(), Format::kCsv),
              ::testing::StartsWith("unit,row,col,body mass,age\n0,0,0,1000000000,10\n"
                                    "1,1,0,1000000000.5,11\n2,0,1,1000000001,12\n"));
}

TEST(Codebook, ReadsBackEqualFromEveryFormat) {
  Map map = SmallMap();
  map.codebook(3, 1) = 0.1F;
  for (const bool named : {true, false}) {
    if (!named) map.features.names.clear();
    for (const Format format : {Format::kCsv, Format::kSompak, Format::kNpy}) {
      const Codebook read = ReadCodebook(OwnBytes(FileOf(map, format)), {}).value();
      EXPECT_EQ(Matrix::CopyOf(ToSamples(map.features, read.vectors).value().rows), map.codebook);
      EXPECT_EQ(read.size, format == Format::kNpy ? std::nullopt : std::optional(GridSize{2, 3}));
      EXPECT_EQ(read.vectors.has_names(), named && format != Format::kNpy);
    }
  }
}

TEST(Codebook, SortedCsvRowsGoBackToTheirPlaces) {
  const Bytes file = OwnBytes("unit,row,col,a\n3,1,1,13\n0,0,0,10\n2,0,1,12\n1,1,0,11\n");
  EXPECT_EQ(Show(ReadCodebook(file, {}).value().vectors), "a:feature=10|11|12|13");
}

TEST(Codebook, RefusesOneThatIsIncomplete) {
  const auto refusal = [](const char* content) {
    return ReadCodebook(OwnBytes(content), {}).status().ToString();
  };
  EXPECT_THAT(refusal("1 hexa 2 2 bubble\n1\n2\n3\n"), HasSubstr("but there are 3 units"));
  EXPECT_THAT(refusal("a,b\n1,2\n3,NA\n"), HasSubstr("row 2, column \"b\" is missing"));
  EXPECT_THAT(refusal("unit,row,col,a\n0,0,0,1\n1,1,1,2\n"),
              HasSubstr("each place of a grid once"));
}

TEST(Concatenate, JoinsRowsInOrder) {
  const std::vector tables = {Read("a,b,k\n1,,\n"), Read("a,b,k\n0.1,2,u\n3,4,v\n")};
  EXPECT_EQ(Show(Concatenate(tables).value()),
            "a:feature=1|0.1|3 b:feature=|2|4 k:label=''|'u'|'v'");
}

TEST(Concatenate, RefusesOtherColumns) {
  const auto refusal = [](const char* second) {
    return Concatenate(std::vector{Read("a,b\n1,2\n"), Read(second)}).status().ToString();
  };
  EXPECT_THAT(refusal("b,c\n1,2\n"), HasSubstr("file 2 has \"b\", \"c\""));
  EXPECT_THAT(refusal("a,b\n1,u\n"), HasSubstr("column \"b\" holds numbers in one file"));
}

}  // namespace
}  // namespace som::testing
