#include <algorithm>
#include <bit>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "core/io/cells.h"
#include "core/io/plain_decimal.h"
#include "tests/core/io/fixtures.h"

namespace som::testing {
namespace {

using ::testing::HasSubstr;

// Up to 20 digits, with or without a sign, a point and an exponent.
std::string RandomNumber(std::mt19937_64& random) {
  const auto digits = [&](size_t count) {
    std::string text;
    const bool extreme = random() % 4 == 0;
    while (text.size() < count) text += extreme ? "099"[random() % 3] : "0123456789"[random() % 10];
    return text;
  };
  const size_t count = 1 + random() % 20;
  const size_t whole = 1 + random() % count;
  std::string text = random() % 2 == 0 ? "-" : "";
  text += digits(whole);
  if (whole < count || random() % 4 == 0) text += "." + digits(count - whole);
  if (random() % 16 == 0) text += "e-" + digits(1);
  return text;
}

uint64_t Bits(double value) { return std::bit_cast<uint64_t>(value); }

TEST(CsvNumbers, HaveTheBitsThatStrtodGives) {
  constexpr int kRows = 20'000;
  constexpr int kColumns = 5;
  for (const char mark : {'.', ','}) {
    std::mt19937_64 random(mark);
    std::string content = "a;b;c;d;e";
    std::vector<std::string> cells;
    for (int i = 0; i < kRows * kColumns; ++i) {
      content += (i % kColumns == 0 ? "\n" : ";") + cells.emplace_back(RandomNumber(random));
    }
    std::ranges::replace(content, '.', mark);
    const Table table = Read(content, {.decimal_mark = mark});
    ASSERT_EQ(table.rows(), kRows);
    for (int i = 0; i < kRows * kColumns; ++i) {
      ASSERT_EQ(Bits(table.NumberAt(i / kColumns, i % kColumns)),
                Bits(std::strtod(cells[i].c_str(), nullptr)))
          << cells[i];
    }
  }
}

TEST(CsvNumbers, APlainDecimalIsWhatStrtodMakesOfTheSameBytes) {
  constexpr std::string_view kBytes = "0123456789012345678901234567890..--,/:+ \n\xB0";
  std::mt19937_64 random(1);
  [[maybe_unused]] int taken = 0;
  for (int i = 0; i < 100'000; ++i) {
    std::string text(kPlainDecimalReach, ' ');
    for (char& c : text) c = kBytes[random() % kBytes.size()];
    const PlainDecimal number = ParsePlainDecimal(text.data(), '.');
    if (number.size == 0) continue;
    char* end = nullptr;
    ASSERT_EQ(Bits(number.value), Bits(std::strtod(text.c_str(), &end))) << text;
    ASSERT_EQ(text.data() + number.size, end) << text;
    ++taken;
  }
#ifdef __x86_64__
  EXPECT_GT(taken, 70'000);
#endif
}

TEST(CsvNumbers, ARunEndsWithItsRecordWhateverFollows) {
  const std::string_view file = "1.5,23456,7,8,9,10,11,12,13,14";
  FieldReader fields(file.substr(0, 6), Syntax());
  std::vector<double> values(3);
  EXPECT_EQ(CellReader().NextNumbers<double>(fields, file.data() + file.size(), values), 2U);
  EXPECT_EQ(values, (std::vector<double>{1.5, 23, 0}));
  EXPECT_TRUE(fields.done());
}

TEST(CsvText, IsCheckedAcrossTheBlocksOfALargeFile) {
  constexpr size_t kBlock = 2 << 20;
  const std::string row = "1," + std::string(1021, 'u') + "\n";
  std::string clean;
  while (clean.size() < kBlock + 4 * row.size()) clean += row;
  clean.insert(0, "a,kind\n1," + std::string(100, 'v') + "\n");
  for (size_t at = kBlock - 4; at <= kBlock; ++at) {
    EXPECT_TRUE(TryRead(std::string(clean).replace(at, 4, "\U0001F600")).ok()) << at;
    for (const std::string_view bad : {"\xF0\x9F\x98", "\x80", "\xF0\x9F\x98\x80\x80"}) {
      EXPECT_THAT(Refusal(std::string(clean).replace(at, bad.size(), bad)),
                  HasSubstr("line 2050 is not UTF-8"))
          << at;
    }
  }
}

}  // namespace
}  // namespace som::testing
