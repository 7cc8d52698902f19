#include "tests/core/io/fixtures.h"
#include "tests/core/support/reference.h"

namespace som::testing {
namespace {

using ::testing::HasSubstr;

Json NamesWith(const Table& table, Role role) {
  Json names = Json::array();
  for (const int64_t column : table.ColumnsWith(role))
    names.push_back(table.columns()[column].name);
  return names;
}

Json LabelsOf(const Table& table) {
  Json rows(table.rows(), Json::array());
  for (const TextColumn& text : table.texts()) {
    for (int64_t row = 0; row < table.rows(); ++row) {
      const std::string& label = text.levels[text.codes[row]];
      if (!label.empty()) rows[row].push_back(label);
    }
  }
  return rows;
}

TEST(Sompak, ReadsWhatTheToolboxWrote) {
  for (const Json& test_case : ReferenceCases("files", 4)) {
    const std::string name = test_case["file"];
    SCOPED_TRACE(name);
    const Json& out = test_case["out"];
    const Bytes bytes = MapFile(SOM_TEST_DATA "/" + name).value();
    Table table;
    if (out.contains("codebook")) {
      const Codebook codebook = ReadCodebook(bytes, {}).value();
      EXPECT_EQ(codebook.size, (GridSize{out["msize"][0], out["msize"][1]}));
      EXPECT_EQ(codebook.lattice, EnumFromName<Lattice>(out["lattice"].get<std::string>()));
      EXPECT_EQ(codebook.neighborhood,
                EnumFromName<NeighborhoodKind>(out["neigh"].get<std::string>()));
      table = codebook.vectors;
    } else {
      table = ReadTable(bytes, {}).value();
      EXPECT_EQ(NamesWith(table, Role::kLabel), out["label_names"]);
    }
    EXPECT_EQ(NamesWith(table, Role::kFeature), out["names"]);
    EXPECT_EQ(LabelsOf(table), out["labels"]);
    ExpectClose(std::get<MatrixSpan<const double>>(table.numbers()),
                ToMatrix(out[out.contains("data") ? "data" : "codebook"]), 0);
  }
}

TEST(Sompak, ReadsCommentsLabelsAndQualifiers) {
  EXPECT_EQ(Show(Read("# note\n2 \r\n1 x 7 weight=3\r\n# more\n\n2\t4 fixed=1,2 u v")),
            ":feature=1|2 :feature=|4 :weight=3|1 label:label='7'|'u' label2:label=''|'v'");
}

TEST(Sompak, TheContentDecidesAndTheNameBreaksATie) {
  EXPECT_EQ(Show(Read("#n a b\n1 2 u\n3 4\n")), "a:feature=1|3 b:feature=2|4 label:label='u'|''");
  EXPECT_EQ(Show(Read("1\n2\n3\n", {.file_name = "a.dat"})), ":feature=2|3");
  EXPECT_EQ(Show(Read("1\n2\n3\n", {.file_name = "a.csv"})), ":feature=1|2|3");
  EXPECT_EQ(Show(Read("1\n2\n3\n", {.format = Format::kSompak})), ":feature=2|3");
  EXPECT_EQ(Show(Read("1 2\n3 4\n", {.file_name = "a.dat"})), ":feature=1|3 :feature=2|4");
}

TEST(Sompak, RefusalsNameThePlace) {
  EXPECT_THAT(Refusal("3\n1 2 3\n10 20\n"), HasSubstr("line 3 has only 2 of the 3 values"));
  EXPECT_THAT(Refusal("2\n#n a b\n1 u\n"),
              HasSubstr("line 3, column \"b\": \"u\" is not a number"));
  EXPECT_THAT(Refusal("2\n1 Inf\n"), HasSubstr("line 2, column 2: \"Inf\" is infinite"));
  EXPECT_THAT(Refusal("2\n1 2 weight=heavy\n"), HasSubstr("line 2, column 3: \"weight=heavy\""));
  EXPECT_THAT(Refusal("2\n#n a b c\n1 2\n"), HasSubstr("3 names for 2 values"));
  EXPECT_THAT(Refusal("2 hexa 3 -1 bubble\n1 2\n"), HasSubstr("line 1: the map's size"));
  EXPECT_THAT(Refusal("99999999999\n1 2\n"), HasSubstr("from 1 to 2000000"));
  EXPECT_THAT(Refusal("2\n", {.file_name = "a.dat"}), HasSubstr("no rows"));
}

}  // namespace
}  // namespace som::testing
