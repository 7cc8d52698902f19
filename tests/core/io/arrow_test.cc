#include "core/io/arrow.h"

#include <cmath>
#include <random>

#include "tests/core/io/fixtures.h"

namespace som::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

bool HasArrow() { return MakeParquetWriter().ok(); }

// Written by tests/data/arrow/make.py.
std::string File(const std::string& name) {
  return std::string(MapFile(SOM_TEST_DATA "/arrow/" + name).value().view);
}

TEST(WithoutArrow, EachFormatIsRefusedByName) {
  if (HasArrow()) GTEST_SKIP() << "this build has Arrow";
  EXPECT_THAT(Refusal(File("pandas.parquet")),
              HasSubstr("built without Arrow, so it cannot read Parquet"));
  for (const char* name : {"polars.arrow", "polars.arrows", "pyarrow.feather"}) {
    EXPECT_THAT(Refusal(File(name)), HasSubstr("built without Arrow, so it cannot read Arrow"));
  }
  const auto sink = [](std::string_view) { return absl::InternalError("something was written"); };
  EXPECT_THAT(WriteTable(Read("a,b\n1,2\n"), Format::kParquet, sink).ToString(),
              HasSubstr("built without Arrow, so it cannot write Parquet"));
}

class WithArrow : public ::testing::Test {
  void SetUp() override {
    if (!HasArrow()) GTEST_SKIP() << "this build has no Arrow";
  }
};

TEST_F(WithArrow, EveryLibrarysFileGivesWhatTheCsvDoes) {
  const std::string csv =
      "mass,age,island\n3750.5,3,Röst\n,5,Skye\n1000000000.25,2,\n4100,9,Röst\n";
  for (const char* name : {"polars.parquet", "polars.arrow", "polars.arrows", "pyarrow.feather"}) {
    EXPECT_EQ(Show(Read(File(name))), Show(Read(csv))) << name;
  }
  EXPECT_EQ(Show(Read(File("pandas.parquet"))), "id:id='10'|'20'|'25'|'40' " + Show(Read(csv)));
}

TEST_F(WithArrow, OptionsWorkAsTheyDoOnCsv) {
  const ReadOptions options{.missing = {"4100", "Skye"},
                            .roles = {.labels = {"age"}, .ignore = {"island"}}};
  EXPECT_EQ(Show(Read(File("polars.parquet"), options)),
            "mass:feature=3750.5||1000000000.25| age:label='3'|'5'|'2'|'9' "
            "island:ignored='Röst'|''|''|'Röst'");
  EXPECT_THAT(Show(Read(File("polars.parquet"), {.roles = {.one_hot = {"island"}}})),
              HasSubstr("Skye:feature=0|1||0"));
}

TEST_F(WithArrow, EachTypeKeepsItsValues) {
  EXPECT_EQ(Show(Read(File("types.parquet"), {.roles = {.features = {"digits"}}})),
            "key:id='9007199254740993'|'9007199254740995' half:feature=0.5| byte:feature=255|7 "
            "flag:feature=1|0 price:feature=1.25|-3.5 nothing:ignored=| "
            "day:ignored='2024-05-01'|'' moment:ignored='2024-05-01 12:00:00.000Z'|'' "
            "digits:feature=1.5|");
}

TEST_F(WithArrow, ListsOfOneLengthAreColumnsAndOtherNestingMustBeIgnored) {
  const std::string file = File("nested.parquet");
  EXPECT_THAT(Refusal(file), AllOf(HasSubstr("\"ragged\""), HasSubstr("--ignore")));
  EXPECT_THAT(Refusal(file, {.roles = {.ignore = {"ragged"}}}), HasSubstr("\"record\""));
  EXPECT_EQ(Show(Read(file, {.roles = {.ignore = {"ragged", "record"}}})),
            "vector_1:feature=1||5 vector_2:feature=2|| pair_1:feature=7|9|4 pair_2:feature=8|3|6 "
            "ragged:ignored=''|''|'' record:ignored=''|''|''");
  const FeatureSpace features{{"pair_2", "vector_1"}};
  EXPECT_TRUE(TryRead(file, {}, &features).ok());
}

TEST_F(WithArrow, ABadCellIsNamed) {
  EXPECT_THAT(Refusal(File("infinite.parquet")), HasSubstr("row 2, column \"b\""));
  EXPECT_THAT(Refusal(File("polars.parquet"), {.roles = {.features = {"island"}}}),
              HasSubstr("row 1, column \"island\""));
}

TEST_F(WithArrow, ASmallFileOfVastlyManyRowsIsRefused) {
  EXPECT_THAT(Refusal(File("vast.arrow")), HasSubstr("limit"));
}

TEST_F(WithArrow, AFileThatIsCutShortIsRefused) {
  for (const char* name : {"pandas.parquet", "polars.arrow", "polars.arrows"}) {
    const std::string file = File(name);
    EXPECT_THAT(Refusal(file.substr(0, file.size() - 20)), HasSubstr("cut short")) << name;
  }
}

TEST_F(WithArrow, ADamagedFileIsReadOrRefusedAsInvalid) {
  std::mt19937 random(1);
  for (const char* name : {"types.parquet", "nested.parquet", "polars.arrow", "pyarrow.feather"}) {
    for (int trial = 0; trial < 300; ++trial) {
      std::string file = File(name);
      file[8 + random() % (file.size() - 8)] = static_cast<char>(random());
      const absl::Status status = TryRead(file).status();
      EXPECT_TRUE(status.ok() || absl::IsInvalidArgument(status)) << name << ": " << status;
    }
  }
}

TEST_F(WithArrow, WrittenParquetReadsBackTheSame) {
  std::string csv = "row,mass,age,island\n";
  for (int row = 0; row < 300'000; ++row) {  // More than one batch.
    absl::StrAppendFormat(&csv, "%d,%s,%d,%s\n", row, row % 7 ? std::to_string(row / 3.0) : "",
                          row % 11 - 5, row % 3 ? "Röst" : (row % 2 ? "=Skye" : ""));
  }
  const Table table = Read(csv);
  const std::string file =
      Written([&](ByteSink sink) { return WriteTable(table, Format::kParquet, sink); });
  EXPECT_TRUE(Show(Read(file)) == Show(table));
}

}  // namespace
}  // namespace som::testing
