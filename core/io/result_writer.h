#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "core/base/enum_names.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/io/bytes.h"
#include "core/io/result_table.h"
#include "core/map/grid.h"

// Answers as files.
namespace som {

enum class ResultFormat { kCsv, kJsonl, kNpy, kBm, kUmx, kParquet };
constexpr EnumNames<6> NamesOf(ResultFormat) {
  return {"csv", "jsonl", "npy", "bm", "umx", "parquet"};
}

// By its ending. An empty name stands for CSV.
absl::StatusOr<ResultFormat> ResultFormatOfName(const std::string& file_name);

// Writes a table batch after batch. There is at least one, and all have the same columns.
class ResultWriter {
 public:
  virtual ~ResultWriter() = default;

  virtual absl::Status Write(const ResultTable& batch, ByteSink sink) = 0;
  virtual absl::Status Finish(ByteSink /*sink*/) { return absl::OkStatus(); }

  // False if the format has no place for ids or other columns of the input.
  virtual bool CarriesColumns() const { return true; }
  // Set if the file begins with the number of its rows. Then this goes before all that was written,
  // and is right only after Finish.
  virtual std::optional<std::string> LateHeader() const { return std::nullopt; }
};

// For a projection on `grid`, which must outlive the writer.
absl::StatusOr<std::unique_ptr<ResultWriter>> MakeResultWriter(ResultFormat format,
                                                               const Grid& grid);

// `cells` are as ComputeUMatrix gives them.
absl::Status WriteUMatrix(MatrixSpan<const double> cells, ResultFormat format, ByteSink sink);

}  // namespace som
