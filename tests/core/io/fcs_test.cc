#include "tests/core/io/fixtures.h"

namespace som::testing {
namespace {

using ::testing::HasSubstr;
using namespace std::string_literals;

// The first of two equal keywords counts, so `keywords` may overrule the usual ones.
std::string Fcs(const std::string& keywords, const std::string& data, int extra_byte = 0) {
  const std::string text = "/" + keywords + "$MODE/L/$BYTEORD/1,2,3,4/$NEXTDATA/0/";
  const int start = 58 + std::ssize(text);
  return absl::StrFormat("FCS3.1    %8d%8d%8d%8d%8d%8d%s%s", 58, start - 1, start,
                         start + std::ssize(data) - 1 + extra_byte, 0, 0, text, data);
}

std::string Floats(const std::vector<float>& values) {
  return std::string(BytesOf(std::span(values)));
}

std::string TwoFloats(const std::string& more = "") {
  return more + "$DATATYPE/F/$PAR/2/$TOT/2/$P1N/A/$P1B/32/$P2N/B/$P2B/32/";
}

TEST(Fcs, ReadsIntegersOfMixedWidthsInEitherOrder) {
  const std::string keywords =
      "$datatype/I/$PAR/3/$TOT/ 1/$P1N/A/$P1B/16/$P1R/1024/$P2N/TIME/$P2B/32/$P2R/2147483647/"
      "$P3N/C/$P3B/8/$P3R/255/";
  const char* expected = "A:feature=258 TIME:ignored=16777217 C:feature=255";
  EXPECT_EQ(Show(Read(Fcs(keywords, "\x02\xFD\x01\0\0\x01\xFF"s))), expected);
  EXPECT_EQ(Show(Read(Fcs("$BYTEORD/4,3,2,1/" + keywords, "\xFD\x02\x01\0\0\x01\xFF"s))), expected);
  EXPECT_EQ(Show(Read(Fcs(keywords, "\x02\xFD\x01\0\0\x01\xFF"s), {.roles = {.only = {"time"}}})),
            "A:ignored=258 TIME:feature=16777217 C:ignored=255");
}

TEST(Fcs, MakesValuesLinear) {
  EXPECT_EQ(Show(Read(Fcs("$DATATYPE/I/$PAR/2/$TOT/2/$P1N/A/$P1B/8/$P1R/256/$P1E/4,0/$P2N/B/$P2B/8/"
                          "$P2R/256/$P2G/4/",
                          "\x80\x06\0\x08"s))),
            "A:feature=100|1 B:feature=1.5|2");
}

TEST(Fcs, ToleratesWhatInstrumentsWrite) {
  const std::string data = Floats({1, -2, 3, 4.5});
  const char* expected = "A:feature=1|3 B:feature=-2|4.5";
  EXPECT_EQ(Show(Read(Fcs(TwoFloats(), data, 1))), expected);
  EXPECT_EQ(Show(Read(Fcs(TwoFloats("$P1S//"), data))), expected);
  EXPECT_EQ(Show(Read(Fcs(TwoFloats("$P1N/GFP//FITC/$P2N/GFP//FITC/"), data))),
            "GFP/FITC:feature=1|3 GFP/FITC (2):feature=-2|4.5");

  // The data's place is only in the keywords, and the supplement is no text.
  std::string file =
      Fcs(TwoFloats("$BEGINDATA/400/$ENDDATA/415/$BEGINSTEXT/416/$ENDSTEXT/419/"), "");
  file.replace(26, 16, "       0       0").resize(400, ' ');
  EXPECT_EQ(Show(Read(file + data + "PK\x03\x04")), expected);
}

TEST(Fcs, AChannelGoesByItsNameOrItsStain) {
  const std::string file =
      Fcs(TwoFloats("$P1S/CD4/$P2S/B/$SPILLOVER/2,B,A,1,0,0,1/"), Floats({1, 2, 3, 4}));
  for (const char* choice : {"A", "cd4", "CD*", "[A]", "A::CD4"}) {
    EXPECT_EQ(Show(Read(file, {.roles = {.only = {choice}}})), "A::CD4:feature=1|3 B:ignored=2|4");
  }
  EXPECT_EQ(Show(Read(file, {.compensate = true})), "Comp-A::CD4:feature=1|3 Comp-B:feature=2|4");
  const FeatureSpace space{{"B", "A::CD4"}, {{}, {}}};
  EXPECT_EQ(MatchColumns(space, Read(Fcs(TwoFloats(), Floats({1, 2, 3, 4})))).value(),
            (std::vector<int64_t>{1, 0}));
}

TEST(Fcs, FilesShareTheStainsThatTheyAgreeOn) {
  std::vector<InputFile> files;
  for (const char* stains : {"", "$P1S/CD4/$P2S/CD8/", "$P2S/CD3/"}) {
    const auto file = std::make_shared<std::string>(Fcs(TwoFloats(stains), Floats({1, 2, 3, 4})));
    Bytes& bytes = files.emplace_back().bytes;
    bytes.view = *file;
    bytes.owner = file;
  }
  EXPECT_EQ(ListNames(ReadTables(files).value().columns()), R"("A::CD4", "B", "file")");
}

TEST(Fcs, CompensatesOnRequestAndForAMapThatWas) {
  // The true events (8, 4) and (0, 2), where B spills a quarter into A.
  const std::string file = Fcs(TwoFloats("$SPILLOVER/2,B,A,1,0.25,0,1/"), Floats({9, 4, 0.5, 2}));
  EXPECT_EQ(Show(Read(file)), "A:feature=9|0.5 B:feature=4|2");
  const char* expected = "Comp-A:feature=8|0 Comp-B:feature=4|2";
  EXPECT_EQ(Show(Read(file, {.compensate = true})), expected);
  const FeatureSpace space{{"Comp-B"}, {{}}};
  EXPECT_EQ(Show(Read(file, {}, &space)), expected);
}

TEST(Fcs, RefusalsNameTheCause) {
  const std::string data = Floats({1, 2, 3, 4});
  for (const auto& [keywords, cause] : std::vector<std::pair<std::string, std::string>>{
           {"$TOT/3/", "data for 2 of its 3 events"},
           {"$TOT/0/", "no events"},
           {"$PAR/999999999999/", "$PAR"},
           {"$P2B/12/", "$P2B is \"12\""},
           {"$DATATYPE/A/", "$DATATYPE"},
           {"$BYTEORD/3,4,1,2/", "$BYTEORD"},
           {"$NEXTDATA/900/", "several data sets"},
           {"", "no $SPILLOVER"},
           {"SPILL/2,A,B,1,1,1,1/", "no inverse"},
           {"SPILL/2,A,C,1,0,0,1/", "no column \"C\""},
           {"SPILL/2,A,B,1,0,0/", "square matrix"},
       }) {
    EXPECT_THAT(Refusal(Fcs(TwoFloats(keywords), data), {.compensate = true}), HasSubstr(cause));
  }
  const std::string whole = Fcs(TwoFloats(), data);
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_FALSE(TryRead(whole.substr(0, size), {.file_name = "a.fcs"}).ok()) << size;
  }
}

}  // namespace
}  // namespace som::testing
