#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/io/csv_batches.h"
#include "core/io/row_batch.h"
#include "core/map/map.h"

namespace som {

// Reads delimited text for a map while it arrives, holding only what is not answered yet. Wherever
// the text is cut, the rows and the errors are those of the whole file.
class CsvStream {
 public:
  // `map` must outlive the stream. `answer_width` is as for ForEachBatch.
  CsvStream(ReadOptions options, const Map& map, int64_t answer_width)
      : options_(std::move(options)), map_(map), answer_width_(answer_width) {}

  // Takes more text, which should be UTF-8.
  void Append(std::string_view text) { text_ += text; }
  // What is held. It starts at the top of the file at least until a row has been given.
  std::string_view text() const { return text_; }
  // The number of the line that comes next.
  int64_t EndLine() const;
  int64_t rows() const { return rows_; }

  // Gives `sink` all the rows that are complete. With `ended`, the text is too.
  absl::Status Flush(bool ended, BatchSink sink);

 private:
  absl::Status FlushTop(bool ended, BatchSink sink);
  absl::Status Open(std::string_view top);
  absl::StatusOr<std::vector<std::string_view>> WholeRecords(Syntax syntax, bool ended);
  void DropBare(std::vector<std::string_view>& records) const;
  absl::Status Give(Records rows, BatchSink sink);
  absl::Status RefuseTotals(int64_t rows) const;
  void Forget(Records given);

  ReadOptions options_;
  const Map& map_;
  int64_t answer_width_;

  std::string text_;
  int64_t lines_before_ = 0;  // That have ended above `text_`.
  size_t seen_ = 0;           // The bytes of `text_` that the last flush had.
  int64_t rows_ = 0;
  bool ended_ = false;

  std::optional<CsvBatches> reader_;
  std::vector<Column> columns_;
  bool settled_ = false;  // Enough has come that more would not change the reader.

  int64_t totals_rows_ = 0;
  int64_t totals_line_ = 0;  // Set while the last row looks like totals.
};

}  // namespace som
