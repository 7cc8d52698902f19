#include "tests/core/io/fixtures.h"

namespace som::testing {
namespace {

using ::testing::HasSubstr;
using namespace std::string_literals;

std::string Npy(const std::string& type, const std::string& shape, const std::string& data,
                bool fortran = false) {
  std::string header = "{'descr': '" + type +
                       "', 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': (" +
                       shape + "), }";
  header.resize(117, ' ');
  return "\x93NUMPY\x01\0\x76\0"s + header + "\n" + data;
}

template <typename T>
std::string Raw(const std::vector<T>& values) {
  return std::string(BytesOf(std::span(values)));
}

TEST(Npy, ReadsEveryRealType) {
  const auto shown = [](const std::string& type, const std::string& data) {
    return Show(Read(Npy(type, "2,", data)));
  };
  EXPECT_EQ(shown("|b1", "\1\0"s), ":feature=1|0");
  EXPECT_EQ(shown("|u1", "\xFF\2"), ":feature=255|2");
  EXPECT_EQ(shown("|i1", "\xFF\2"), ":feature=-1|2");
  EXPECT_EQ(shown("<u2", "\xFF\xFF\2\1"), ":feature=65535|258");
  EXPECT_EQ(shown(">i2", "\xFF\xFE\2\1"), ":feature=-2|513");
  EXPECT_EQ(shown("<i4", Raw<int32_t>({-16777217, 2})), ":feature=-16777217|2");
  EXPECT_EQ(shown("<u4", Raw<uint32_t>({4294967295, 2})), ":feature=4294967295|2");
  EXPECT_EQ(shown("<i8", Raw<int64_t>({-5'000'000'001, 2})), ":feature=-5000000001|2");
  EXPECT_EQ(shown("<u8", Raw<uint64_t>({5'000'000'001, 2})), ":feature=5000000001|2");
  EXPECT_EQ(shown("<f2", Raw<uint16_t>({0xC100, 0x7E00})), ":feature=-2.5|");
  EXPECT_EQ(Read(Npy("<f2", "1,", Raw<uint16_t>({1}))).NumberAt(0, 0), 0x1p-24);
  EXPECT_EQ(shown(">f4", "\x3F\xC0\0\0\xC0\0\0\0"s), ":feature=1.5|-2");
  EXPECT_EQ(shown("<f8", Raw<double>({0.1, kGap})), ":feature=0.1|");
}

TEST(Npy, ReadsEitherOrder) {
  const char* expected = ":feature=1|4 :feature=2|5 :feature=3|6";
  EXPECT_EQ(Show(Read(Npy("|u1", "2, 3", "\1\2\3\4\5\6"))), expected);
  EXPECT_EQ(Show(Read(Npy("|u1", "2, 3", "\1\4\2\5\3\6", true))), expected);
}

TEST(Npy, TakesRolesAndMarkers) {
  EXPECT_EQ(Show(Read(Npy("<f4", "2, 2", Raw<float>({-9, 1, 3, 0})),
                      {.missing = {"-9"}, .roles = {.labels = {"2"}}})),
            ":feature=|3 :label=1|0");
}

TEST(Npy, SharesFloat32InCOrder) {
  const Bytes bytes = OwnBytes(Npy("<f4", "1, 2", Raw<float>({1, 2})));
  const Table table = ReadTable(bytes, {}).value();
  EXPECT_EQ(static_cast<const void*>(std::get<MatrixView>(table.numbers()).data()),
            bytes.view.data() + 128);
}

TEST(Npy, ThreeAxesGiveACodebooksSize) {
  for (const std::string& content :
       {Npy("|u1", "2, 3, 1", "\1\2\3\4\5\6"), Npy("|u1", "2, 3, 1", "\1\4\2\5\3\6", true)}) {
    const Codebook codebook = ReadCodebook(OwnBytes(content), {}).value();
    EXPECT_EQ(codebook.size, (GridSize{2, 3}));
    EXPECT_EQ(Show(codebook.vectors), ":feature=1|4|2|5|3|6");
    EXPECT_THAT(Refusal(content), HasSubstr("3 axes; reshape"));
  }
}

TEST(Npy, WritesTheFeaturesAsNumpyDoes) {
  const Table table = Read("a,w,b,k\n1,9,2,u\n3,9,4,v\n", {.roles = {.weight = "w"}});
  EXPECT_EQ(Written([&](ByteSink sink) { return WriteTable(table, Format::kNpy, sink); }),
            Npy("<f4", "2, 2", Raw<float>({1, 2, 3, 4})));
}

TEST(Npy, RefusesWhatIsNoTable) {
  const float infinity = std::numeric_limits<float>::infinity();
  EXPECT_THAT(Refusal(Npy("<f4", "2, 2", Raw<float>({1, 2, infinity, 4}))),
              HasSubstr("row 2, column 1 is infinite"));
  EXPECT_THAT(Refusal(Npy("<f4", "2, 2", Raw<float>({1, 2, 3}))), HasSubstr("cut short"));
  EXPECT_THAT(Refusal(Npy("<f4", "4611686018427387904, 4", "")), HasSubstr("cut short"));
  EXPECT_THAT(Refusal(Npy("<f4", "0, 2", "")), HasSubstr("empty"));
  EXPECT_THAT(Refusal(Npy("<f4", "", Raw<float>({1}))), HasSubstr("0 axes"));
  EXPECT_THAT(Refusal(Npy("<c8", "1,", Raw<float>({1, 2}))), HasSubstr("not a real number"));
  EXPECT_THAT(Refusal(Npy("|O", "1,", "pickle")), HasSubstr("not a real number"));
  EXPECT_THAT(Refusal(Npy("<f4", "1,", "").substr(0, 40)), HasSubstr("inside its header"));
  EXPECT_THAT(Refusal("1,2\n", {.file_name = "a.NPY"}), HasSubstr("--format"));
}

}  // namespace
}  // namespace som::testing
