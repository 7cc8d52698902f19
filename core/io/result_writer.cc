#include "core/io/result_writer.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "core/data/text.h"
#include "core/io/arrow.h"
#include "core/io/esom.h"
#include "core/io/npy.h"
#include "core/io/result_lines.h"
#include "core/io/write_lines.h"

namespace som {
namespace {

class NpyWriter final : public ResultWriter {
 public:
  absl::Status Write(const ResultTable& batch, ByteSink sink) override {
    cols_ = std::ranges::count_if(batch.columns, [](const ResultColumn& column) {
      return !std::holds_alternative<ResultColumn::Texts>(column.values);
    });
    rows_ += batch.rows;
    auto numbers = MatrixOf<double>::Uninitialized(batch.rows, cols_);
    int64_t j = 0;
    for (const ResultColumn& column : batch.columns) {
      const auto* counts = std::get_if<ResultColumn::Counts>(&column.values);
      const auto* reals = std::get_if<ResultColumn::Reals>(&column.values);
      if (counts == nullptr && reals == nullptr) continue;
      for (int64_t i = 0; i < batch.rows; ++i) {
        numbers(i, j) = reals != nullptr ? (*reals)[i] : RealOf((*counts)[i]);
      }
      ++j;
    }
    return sink(BytesOf(numbers.values()));
  }

  bool CarriesColumns() const override { return false; }
  std::optional<std::string> LateHeader() const override {
    return NpyHeader(rows_, cols_, sizeof(double));
  }

 private:
  static double RealOf(int64_t count) { return count < 0 ? NAN : static_cast<double>(count); }

  int64_t rows_ = 0;
  int64_t cols_ = 0;
};

// A row without a winner has no line, and the others keep their numbers.
class BmWriter final : public ResultWriter {
 public:
  explicit BmWriter(const Grid& grid) : grid_(grid) {}

  absl::Status Write(const ResultTable& batch, ByteSink sink) override {
    const auto& units = std::get<ResultColumn::Counts>(batch.columns[0].values);
    std::string lines;
    for (const int64_t unit : units) {
      if (unit >= 0) {
        AppendBmLine(rows_, grid_.CellOf(static_cast<int32_t>(unit)), lines);
        lines += '\n';
        ++lines_;
      }
      ++rows_;
    }
    return sink(lines);
  }

  bool CarriesColumns() const override { return false; }
  std::optional<std::string> LateHeader() const override { return BmHeader(grid_, lines_); }

 private:
  const Grid& grid_;
  int64_t rows_ = 0;
  int64_t lines_ = 0;
};

}  // namespace

absl::StatusOr<ResultFormat> ResultFormatOfName(const std::string& file_name) {
  if (file_name.empty()) return ResultFormat::kCsv;
  const std::string ending = absl::AsciiStrToLower(file_name.substr(file_name.rfind('.') + 1));
  if (ending == "ndjson") return ResultFormat::kJsonl;
  if (const auto format = EnumFromName<ResultFormat>(ending)) return *format;
  return Invalid(
      "%s names no known format; end it in .csv, .jsonl, .npy, .parquet, .bm or .umx, or use "
      "--output-format",
      Quote(file_name));
}

absl::StatusOr<std::unique_ptr<ResultWriter>> MakeResultWriter(ResultFormat format,
                                                               const Grid& grid) {
  switch (format) {
    case ResultFormat::kCsv:
      return MakeCsvWriter();
    case ResultFormat::kJsonl:
      return MakeJsonLinesWriter();
    case ResultFormat::kNpy:
      return std::make_unique<NpyWriter>();
    case ResultFormat::kBm:
      if (grid.layers() > 1) return Invalid(".bm has no place for a map's layers; write CSV");
      return std::make_unique<BmWriter>(grid);
    case ResultFormat::kParquet:
      return MakeParquetWriter();
    case ResultFormat::kUmx:
      break;
  }
  return Invalid(".umx holds a U-matrix; see `som umatrix`, or write the rows' units as .bm");
}

absl::Status WriteUMatrix(MatrixSpan<const double> cells, ResultFormat format, ByteSink sink) {
  if (format == ResultFormat::kCsv) {
    const auto append = [&](int64_t row, std::string& line) {
      for (const double cell : cells.row(row)) {
        AppendNumber(cell, line);
        line += ',';
      }
      line.pop_back();
    };
    return WriteLines(cells.rows(), cells.cols(), append, sink);
  }
  if (format == ResultFormat::kNpy) {
    SOM_RETURN_IF_ERROR(sink(NpyHeader(cells.rows(), cells.cols(), sizeof(double))));
    return sink(BytesOf(cells.values()));
  }
  if (format != ResultFormat::kUmx) {
    return Invalid("a U-matrix is written as csv, npy or umx, not as %s", NameOf(format));
  }
  MatrixOf<double> heights((cells.rows() + 1) / 2, (cells.cols() + 1) / 2);
  for (int64_t row = 0; row < heights.rows(); ++row) {
    for (int64_t col = 0; col < heights.cols(); ++col) heights(row, col) = cells(2 * row, 2 * col);
  }
  return WriteUmx(heights.view(), sink);
}

}  // namespace som
