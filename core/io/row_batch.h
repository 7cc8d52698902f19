#pragma once

#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/base/status.h"
#include "core/data/table.h"
#include "core/io/result_table.h"

namespace som {

// Consecutive rows of a file or a table, on their way to a map. Valid only while the sink has it.
struct RowBatch {
  const Table& table;               // Has at least the columns that the map needs.
  int64_t rows_before;              // In the same file or table.
  std::span<const Column> columns;  // All of the source's, with their roles.
  // The rows' cells in some of `columns`, without names.
  absl::FunctionRef<ResultTable(std::span<const int64_t>)> carry;
};

using BatchSink = absl::FunctionRef<absl::Status(const RowBatch&)>;

// How many rows make a batch, if each is `width` cells with its answer.
int64_t RowsPerBatch(int64_t width);

// Gives `sink` the table in such batches.
absl::Status ForEachBatch(const Table& table, int64_t answer_width, BatchSink sink);

}  // namespace som
