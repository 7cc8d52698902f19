#pragma once

#include <cstdint>
#include <span>

#include "core/base/matrix.h"

namespace som {

// In place of a number of gaps: float32 cannot bound the vector, which may be of length 1e20.
inline constexpr int32_t kUnbounded = -1;

// The missing values of some rows.
class Gaps {
 public:
  Gaps() = default;
  // `counts` has each row's number of NaN values, or kUnbounded.
  Gaps(MatrixView rows, std::span<const int32_t> counts);

  // Whether every count is 0.
  bool none() const { return rows_.empty(); }
  int32_t count(int64_t row) const { return none() ? 0 : rows_[row].count; }
  // Needs count(row) > 0.
  std::span<const int32_t> columns(int64_t row) const {
    return std::span(columns_).subspan(rows_[row].start, rows_[row].count);
  }
  int64_t bytes() const { return std::span(rows_).size_bytes() + std::span(columns_).size_bytes(); }

  // The second should follow the first after a while.
  void PrefetchCount(int64_t row) const { __builtin_prefetch(&rows_[row]); }
  void PrefetchColumns(int64_t row) const {
    __builtin_prefetch(columns_.data() + rows_[row].start);
  }

 private:
  struct Row {
    int32_t count;
    int32_t start;  // A chunk has fewer than 2^31 values.
  };

  Buffer<Row> rows_;
  Buffer<int32_t> columns_;
};

}  // namespace som
