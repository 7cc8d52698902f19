#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <variant>

#include "arrow/memory_pool.h"
#include "arrow/result.h"
#include "arrow/type_fwd.h"
#include "core/io/formats.h"

// From Arrow's columns to a table.
namespace som {

// Bounds what one file may unpack to. Safe to use from many threads.
class InflationLimit {
 public:
  explicit InflationLimit(int64_t bytes)
      : pool_(arrow::system_memory_pool(), bytes), room_(bytes) {}

  // For Arrow's own arrays.
  arrow::MemoryPool* pool() { return &pool_; }
  // For the table's cells, which nulls make as well, though they take no room in an array.
  arrow::Status Admit(int64_t rows, int64_t cols) {
    const int64_t row_bytes = cols * int64_t{sizeof(float)};
    const bool fits = rows <= room_ / row_bytes && (room_ -= rows * row_bytes) >= 0;
    return fits ? arrow::Status::OK() : arrow::Status::OutOfMemory("too many cells");
  }

 private:
  arrow::CappedMemoryPool pool_;
  std::atomic<int64_t> room_;
};

// A column that is neither numbers nor text.
struct UnreadableField {
  std::string content;  // For a message: what it holds.
};

// One column of a file. A matrix has a row for each of the file's, and NaN for a null.
struct DecodedField {
  std::string name;
  std::variant<UnreadableField, MatrixOf<float>, MatrixOf<double>, TextColumn> values;
};

// Whole numbers that float64 would round become text. `column` must be valid.
arrow::Result<DecodedField> DecodeField(const std::string& name,
                                        const std::shared_ptr<arrow::ChunkedArray>& column,
                                        InflationLimit& limit);

// Each field has `rows` rows.
absl::StatusOr<Table> TableOfFields(std::vector<DecodedField> fields, int64_t rows,
                                    const ReadOptions& options, const FeatureSpace* features);

}  // namespace som
