#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/data/text.h"
#include "tests/core/io/fixtures.h"
#include "tests/core/support/synthetic.h"

namespace som::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using namespace std::string_literals;

struct Case {
  const char* content;
  const char* expected;
  ReadOptions options;
};

void ExpectTables(std::initializer_list<Case> cases, const FeatureSpace* features = nullptr) {
  for (const auto& [content, expected, options] : cases) {
    EXPECT_EQ(Show(Read(content, options, features)), expected) << content;
  }
}

void ExpectRefusals(std::initializer_list<Case> cases, const FeatureSpace* features = nullptr) {
  for (const auto& [content, expected, options] : cases) {
    EXPECT_THAT(Refusal(content, options, features), HasSubstr(expected)) << content;
  }
}

TEST(Csv, EveryWayOfSavingGivesTheCleanFilesTable) {
  for (const char* content : {
           "a,b,kind\n1.5,2,u\n-3,4.25,v\n5,6,u\n",
           "a,b,kind\r\n1.5,2,u\r\n-3,4.25,v\r\n5,6,u",
           "a,b,kind\r1.5,2,u\r-3,4.25,v\r5,6,u\r",
           "\uFEFFa,b,kind\n1.5,2,u\n-3,4.25,v\n5,6,u\n",
           "a;b;kind\n1,5;2;u\n-3;4,25;v\n5;6;u\n",
           "sep=;\na;b;kind\n1.5;2;u\n-3;4.25;v\n5;6;u\n",
           "a\tb\tkind\n1,5\t2\tu\n-3\t4,25\tv\n5\t6\tu\n",
           "a|b|kind\n1.5|2|u\n-3|4.25|v\n5|6|u\n",
           "  a     b  kind\n1.5  2 u \n -3\t4.25 v\n 5 6 u\n",
           "a b kind\n1,5 2 u\n-3 4,25 v\n5 6 u\n",
           "# a b kind\n1.5 2 u\n-3 4.25 v\n5 6 u\n",
           "# a,b,kind\n1.5,2,u\n-3,4.25,v\n5,6,u\n",
           "My own data\na , b , kind \n1.5, 2, u\n-3, 4.25, v\n5 , 6 , u \n",
           R"("a","b","kind")"
           "\n"
           R"("1,5","2","u")"
           "\n"
           R"("-3", "4,25" ,"v")"
           "\n5,6,u",
           "a,b,kind\n15e-1,+2,u\n\u22123,4.25E0,v\n5.,6\u00A0,u\n",
           "Report, May 2024\n\na,b,kind\n\n1.5,2,u\n  \n-3,4.25,v\n5,6,u\n\n",
           "Report,,\nRows,3,\n,,\na,b,kind\n1.5,2,u\n-3,4.25,v\n5,6,u\n,,\n,,\n",
           "sizes,,\na,b,kind\n1.5,2,u\n-3,4.25,v\n5,6,u\n",
           "a,b,kind,\n1.5,2,u,\n-3,4.25,v,\n5,6,u,\n",
           "a,b,kind\n1.5,2,u,\n-3,4.25,v,\n5,6,u,\n",
           "a,b,kind,\n1.5,2,u\n-3,4.25,v\n5,6,u\n",
       }) {
    EXPECT_EQ(Show(Read(content)), "a:feature=1.5|-3|5 b:feature=2|4.25|6 kind:label='u'|'v'|'u'")
        << content;
  }
}

TEST(Csv, TellsAHeaderFromARow) {
  ExpectTables({
      {"1,2\n3,4\n", ":feature=1|3 :feature=2|4"},
      {"5.1,3.5,setosa\n4.9,3,setosa\n",
       ":feature=5.1|4.9 :feature=3.5|3 :label='setosa'|'setosa'",
       {.file_name = "iris.data"}},
      {"1,5;2,5\n3,5;4,5\n", ":feature=1.5|3.5 :feature=2.5|4.5"},
      {"A title\n1,2,4\n3,4,7\n", ":feature=1|3 :feature=2|4 :feature=4|7"},
      {"7,8,8", ":feature=7 :feature=8 :feature=8"},
      {"3\n4\n5\n", ":feature=3|4|5"},
      {"x,y\n1,2\n", "x:feature=1 y:feature=2"},
      {"x\n1\n2\n", "x:feature=1|2"},
      {"x,2\n3,4\n", ":feature=|3 :feature=2|4"},
      {"NA,NA\n3,4\n", ":feature=|3 :feature=|4"},
      {"1,,\n3,4,5\n", ":feature=1|3 :feature=|4 :feature=|5"},
      {"a,,c\n1,2,3\n", "a:feature=1 column 2:feature=2 c:feature=3"},
      {"\"400\",\"410\"\n1,2\n", "400:feature=1 410:feature=2"},
      {"400,410\n1,2\n", "400:feature=1 410:feature=2", {.header = true}},
      {"a,b\n1,2\n", ":feature=|1 :feature=|2", {.header = false, .missing = {"a", "b"}}},
  });
}

TEST(Csv, RowNamesBecomeTheId) {
  const char* expected = "id:id='1'|'2' a:feature=5|7 b:feature=6|8";
  ExpectTables({
      {"\"\",\"a\",\"b\"\n\"1\",5,6\n\"2\",7,8\n", expected},
      {"\"a\" \"b\"\n\"1\" 5 6\n\"2\" 7 8\n", expected},
      {"a\tb\n1\t5\t6\n2\t7\t8\n", expected},
      {",a,b\n1,5,6\n2,7,8\n", expected},
      {",0,1\n0,5.5,6\n1,7,9\n", "id:id='0'|'1' 0:feature=5.5|7 1:feature=6|9"},
      {",id\n0,5\n1,7\n", "row name:id='0'|'1' id:feature=5|7"},
  });
}

TEST(Csv, KeepsRowsWithGaps) {
  ExpectTables({
      {"a,b\nNA,nan\nx,?\n,\n n/a ,\"\"\n1,2\n", "a:feature=||||1 b:feature=||||2"},
      {"a,b\n-999,--\n-999.0,2\n1,3\n",
       "a:feature=||1 b:feature=|2|3",
       {.missing = {"-999", "--"}}},
      {"a,k\n1,NA\n2,\"NA\"\n3,x\n4,y\n", "a:feature=1|2|3|4 k:label=''|'NA'|'x'|'y'"},
      {"a,notes\n1,\n2,\n", "a:feature=1|2 notes:ignored=|"},
  });
}

TEST(Csv, GivesTextARoleAndChosenColumnsKeepTheirSpelling) {
  ExpectTables({
      {"who,a,k,site\nann,1,u,p\nbob,2,v,p\ncy,3,u,p\n",
       "who:id='ann'|'bob'|'cy' a:feature=1|2|3 k:label='u'|'v'|'u' site:ignored='p'|'p'|'p'"},
      {"a,k\n1,\"one, \"\"two\"\"\nthree\"\n2,5\" nail\n",
       "a:feature=1|2 k:label='one, \"two\"\nthree'|'5\" nail'"},
      {"zip,k,w,a,junk\n007,1.0,2,5,1\nNA,2.50,3,6,inf\n",
       "zip:id='007'|'NA' k:label='1.0'|'2.50' w:weight=2|3 a:feature=5|6 junk:ignored='1'|'inf'",
       {.roles = {.labels = {"2"}, .id = "ZIP", .weight = "w", .ignore = {"junk"}}}},
      {"a,b\n\"1,234.5\",1\n7,2\n", "a:feature=1234.5|7 b:feature=1|2", {.decimal_mark = '.'}},
      {"a;b\n1.234;1\n7;2\n", "a:feature=1234|7 b:feature=1|2", {.decimal_mark = ','}},
      {"a,b\n1,5\n", "a:feature=1 b:feature=5", {.delimiter = ',', .decimal_mark = ','}},
      {"a\n1,5\n2,25\n", "a:feature=1.5|2.25", {.decimal_mark = ','}},
  });
}

TEST(Csv, ReadsNumbersAsASpreadsheetFormatsThem) {
  ExpectTables({
      {"a,b\n5.1%,$2\n-50 %,-$3.5\n", "a:feature=0.051|-0.5 b:feature=2|-3.5"},
      {"a,b\n(1.5),($2)\n(3),4\n", "a:feature=-1.5|-3 b:feature=-2|4"},
      {"a;b\n1,5;1.234,5 €\n2,5;2.000 €\n", "a:feature=1.5|2.5 b:feature=1234.5|2000"},
      {"a;b\n1;1\u202F234,5\n2;7\n", "a:feature=1|2 b:feature=1234.5|7"},
  });
}

TEST(Csv, RefusalsNameThePlaceAndTheFix) {
  ExpectRefusals({
      {"", "data.csv: the file is empty", {.file_name = "data.csv"}},
      {" \n,,\n", "the file is empty"},
      {"a,b\n", "no rows below the header on line 1"},
      {"a,Delta 15 N,b c,d e f g\n", "no rows below the header"},
      {"a,b\n1,2\n\n3\n4,5\n", "line 4 has 1 field but line 1 has 2"},
      {"a,b\r\n1,2\r\n3,4,5\r\n6,7\r\n", "line 3 has 3 fields"},
      {"1,2\n3,4,5\n6,7,8\n", "line 2 has 3 fields but line 1 has 2"},
      {"a,b\n1,2\n3,4,5\n6,7,8\n", "line 3 has 3 fields but line 2 has 2"},
      {"a,b,c\n1,2\n3,4\n", "line 1 has 3 fields but line 2 has 2"},
      {"a,b\n1,2\n3,oops\n4,5\n", "line 3, column \"b\": \"oops\" is not a number"},
      {"a,b\n1,oops\n3,4\n", "line 2, column \"b\": \"oops\" is not a number"},
      {"1,2\n3,4x\n4,5\n", "line 2, column 2: \"4x\" is not a number"},
      {"1,\n2,\noops,u\n3,v\n", "line 3, column 1"},
      {"a,b\ncm,kg\n1,2\n3,4\n", "line 2, column \"a\": \"cm\""},
      {"a,b\n1,-Inf\n", "line 2, column \"b\": \"-Inf\" is infinite"},
      {"a,b\n1,1e999\n", "line 2, column \"b\": \"1e999\" is infinite or too large"},
      {"a,k\n1,\"u\n2,v\n", "line 2: the quotes"},
      {"a,k\n1,\"u\n2,\"v\"\n", "line 2: the quotes"},
      {"a,a\n1,2\n", "columns 1 and 2 are both named \"a\""},
      {"a,b\nu,v\n", "none of the columns (\"a\", \"b\") holds numbers"},
      {"k,a\nu,1\nv,2\nTotal,3\n", "line 4 looks like a row of totals"},
      {"a,b\n1,2\n",
       "--label: there is no column \"c\"; the columns are \"a\", \"b\"",
       {.roles = {.labels = {"c"}}}},
      {"a,w\n1,u\n", "line 2, column \"w\"", {.roles = {.weight = "w"}}},
      {"a,b\n1,2\n", "--delimiter", {.delimiter = '"'}},
      {"PK\x03\x04", "save the table as CSV"},
  });
}

TEST(Csv, AmbiguityNamesTheOptionThatSettlesIt) {
  ExpectRefusals({
      {"a,b\n\"1,234\",1\n7,2\n", "--decimal"},
      {"a;b\n1.234;1\n7;2\n", "--decimal"},
      {"a,b\n\"$1,234\",1\n$7,2\n", "--decimal"},
      {"a;b\n1,5;2.5\n2,5;3.5\n", "--decimal"},
      {"size\n1,5\n2,5\n", "--decimal"},
      {"sample,400,410\n1,2,3\n4,5,6\n", "--header"},
      {"land,2019,2020,2021\nPeru,1,5,6\nChad,2,3,9\n", "--header"},
      {"0,1,2\n0.5,3,1\n", "--header"},
      {"a,k\n1,u\n2,caf\xE9\n",
       "line 3 is not UTF-8 text; name the file's encoding with --encoding"},
  });
}

TEST(Csv, DecodesTheNamedEncoding) {
  EXPECT_EQ(Show(Read("\xB5m\n1\n", {.encoding = "windows-1252"})), "µm:feature=1");
  const std::string utf16 = "\xFF\xFE\xB5\0\n\0\x31\0"s;
  EXPECT_EQ(Show(Read(utf16, {.encoding = "UTF-16"})), "µ:feature=1");
  EXPECT_THAT(Refusal(utf16), HasSubstr("--encoding"));
  EXPECT_THAT(Refusal("a\n1\n", {.encoding = "runes"}), HasSubstr("unknown encoding \"runes\""));
}

TEST(Csv, MessagesStayShortPlainUtf8) {
  std::string word = "\x1b[31m";
  for (int i = 0; i < 500; ++i) word += "é";
  const std::string message = Refusal("a\n1\n2\n" + word, {.file_name = "\xFF.csv"});
  EXPECT_THAT(message, AllOf(HasSubstr("\\x1b[31mé"), HasSubstr("é...")));
  EXPECT_TRUE(IsUtf8(message));
  EXPECT_LT(message.size(), 400);
}

TEST(Csv, ForAMapOnlyItsColumnsMustBeNumbers) {
  const FeatureSpace named{{"a", "b"}, {{}, {}}};
  ExpectTables(
      {{"b,z,a\n1,1,\n2,oops,\n3,1,\n", "b:feature=1|2|3 z:label='1'|'oops'|'1' a:feature=||"}},
      &named);
  ExpectRefusals({{"a,b\nu,1\nv,2\n", "line 2, column \"a\": \"u\" is not a number"}}, &named);
  const FeatureSpace unnamed{{}, {{}, {}, {}}};
  ExpectTables({{"1,2,\n", ":feature=1 :feature=2 :feature="}}, &unnamed);
}

TEST(Csv, HoldsFloat32OnlyWhereItLosesNothing) {
  EXPECT_TRUE(std::holds_alternative<MatrixView>(Read("1,0.5\n2,NA\n").numbers()));
  EXPECT_EQ(Read("1,0.1\n").NumberAt(0, 1), 0.1);
  EXPECT_EQ(Read("1,16777217\n").NumberAt(0, 1), 16777217);
}

// Several blocks of work, with line ends inside quotes on their borders.
std::string LongFile(int rows, const std::string& last_rows) {
  std::string content = "n,note,rare,\n";
  for (int i = 0; i < rows; ++i) {
    absl::StrAppend(&content, i, ",\"", i % 7, std::string(60, '\n'), "1,x,\",,\n");
  }
  return content + last_rows;
}

TEST(Csv, RowsThatASampleMissesStillCount) {
  constexpr int kRows = 20'001;
  Table table;
  WithThreads(3, [&] { table = Read(LongFile(kRows, "0.1,k,word,5\n")); });
  ASSERT_EQ(table.rows(), kRows + 1);
  ASSERT_EQ(table.columns().size(), 4);
  for (int i = 0; i < kRows; ++i) {
    ASSERT_EQ(table.NumberAt(i, 0), i);
    ASSERT_EQ(table.texts()[0].codes[i], i % 7);
  }
  EXPECT_EQ(table.NumberAt(kRows, 0), 0.1);
  EXPECT_THAT(table.texts()[1].levels, ::testing::ElementsAre("", "word"));
  EXPECT_EQ(table.NumberAt(kRows, 3), 5);
  EXPECT_THAT(Refusal(LongFile(kRows, "oops,k,,\n")),
              HasSubstr(absl::StrCat("line ", 2 + 61 * kRows, ", column \"n\"")));
}

TEST(Csv, RefusesMoreColumnsThanTheLimit) {
  EXPECT_THAT(Refusal("1" + std::string(kMaxColumns, ',') + "1"), HasSubstr("limit of 2000000"));
}

}  // namespace
}  // namespace som::testing
