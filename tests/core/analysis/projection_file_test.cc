#include "core/analysis/projection_file.h"

#include <cmath>
#include <random>
#include <string>

#include "absl/strings/str_format.h"
#include "core/analysis/answer_columns.h"
#include "core/io/file_stream.h"
#include "core/train/train.h"
#include "gmock/gmock.h"
#include "tests/core/support/synthetic.h"

namespace som {
namespace {

using ::testing::HasSubstr;

class Streaming : public ::testing::Test {
 protected:
  static Map TrainedMap() {
    const std::vector<std::string> names = {"a", "b"};
    const Table table = Table::FromMatrix(testing::Cloud({.rows = 200, .cols = 2}), names).value();
    return Train(table, {}).value().map;
  }

  // The answer to `text` when it arrives in random pieces of at most `longest` bytes.
  absl::StatusOr<std::string> Answer(std::string_view text, size_t longest, bool keep_all = true) {
    const Placer placer = Placer::Create(projector_, {.trajectory = true}).value();
    auto file = ProjectionFile::Create(placer, {.all = keep_all}, ResultFormat::kCsv).value();
    std::string out;
    const auto answer = [&](const RowBatch& batch) {
      return file.Add(batch, "", [&](std::string_view bytes) {
        out += bytes;
        return absl::OkStatus();
      });
    };
    FileStream stream(options_, projector_.map(), AnswerWidth(placer));
    while (!text.empty()) {
      const std::string_view piece = text.substr(0, 1 + random_() % longest);
      text.remove_prefix(piece.size());
      SOM_RETURN_IF_ERROR(stream.Add(piece, answer));
      SOM_RETURN_IF_ERROR(stream.Flush(false, answer));
    }
    SOM_RETURN_IF_ERROR(stream.Flush(true, answer));
    return out;
  }

  absl::StatusOr<Table> Whole(const std::string& text) const {
    return ReadTable(OwnBytes(text), options_, &projector_.map().features);
  }

  std::string Messy(const char* line_end) {
    const std::vector<std::string> notes = {
        "plain", "\"two\r\nlines\"", "\"a \"\"b\"\"\n;\"", "5\" nail", "", "Zoë"};
    std::string text = absl::StrFormat("\xEF\xBB\xBFMy plant%1$s%1$sid;b;note;a%1$s", line_end);
    for (int i = 0; i < 450; ++i) {
      absl::StrAppendFormat(&text, "%03d;%d,5;%s;-%d,25%s", i, random_() % 3,
                            notes[random_() % notes.size()], random_() % 3, line_end);
      if (random_() % 20 == 0) text += (random_() % 2 == 0 ? ";;;" : "") + std::string(line_end);
    }
    return text;
  }

  static constexpr size_t kAtOnce = size_t{1} << 60;
  std::mt19937_64 random_{1};
  const ReadOptions options_{.file_name = "rows.csv"};
  const Projector projector_{TrainedMap()};
};

TEST_F(Streaming, GivesTheWholeFilesAnswerWhereverItIsCut) {
  for (const char* line_end : {"\n", "\r\n", "\r"}) {
    const std::string text = Messy(line_end) + ";;;" + line_end;
    const Table table = Whole(text).value();
    const Matches matches = projector_.Project(table, 1).value();
    const std::string at_once = Answer(text, kAtOnce).value();
    const Table read_back = ReadTable(OwnBytes(at_once), {}).value();
    ASSERT_EQ(read_back.rows(), table.rows());
    for (int64_t row = 0; row < table.rows(); ++row) {
      const double unit = read_back.NumberAt(row, 4);
      EXPECT_EQ(std::isnan(unit) ? kNoUnit : unit, matches(row, 0).unit);
    }
    EXPECT_EQ(read_back.AsText(2), table.AsText(2));
    EXPECT_EQ(Answer(text, line_end == std::string_view("\r\n") ? 2 : 1000).value(), at_once);
  }
}

TEST_F(Streaming, GivesTheWholeFilesErrors) {
  for (const char* fault : {"x;oops;;1\r\n", "x;1;2\r\n", "x;1;\"open;1\r\ny;1;;1\r\n",
                            "x;1;\xFF;1\r\n", "Total;9;;9\r\n"}) {
    const std::string text = Messy("\r\n") + fault;
    const absl::Status expected = Whole(text).status();
    ASSERT_THAT(std::string(expected.message()), HasSubstr("line "));
    for (const size_t longest : {size_t{2000}, kAtOnce}) {
      EXPECT_EQ(Answer(text, longest).status(), expected);
    }
  }
}

TEST_F(Streaming, FindsTheIdFromTheHeaderAndTheFirstRow) {
  const auto header = [&](const std::string& text) {
    const std::string out = Answer(text, 3, /*keep_all=*/false).value();
    return out.substr(0, out.find("unit"));
  };
  EXPECT_EQ(header("study,a,b,Bird ID\nx,1,2,7\n"), "Bird ID,");
  EXPECT_EQ(header("country,a,b\nPeru,1,2\n"), "country,");
  EXPECT_EQ(header(",a,b\n0,1,2\n1,3,4\n"), "id,");
  EXPECT_EQ(header("a,b,humid\n1,2,3\n"), "");
}

}  // namespace
}  // namespace som
