#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/matrix.h"

namespace som {

// In place of a number of gaps: float32 cannot bound the vector, which may be of length 1e20.
inline constexpr int32_t kUnbounded = -1;

// The missing values of some rows.
class Gaps {
 public:
  Gaps() = default;
  // `counts` has each row's number of NaN values, or kUnbounded.
  Gaps(MatrixView rows, Buffer<int32_t> counts);

  // Whether every count is 0.
  bool none() const { return counts_.empty(); }
  int32_t count(int64_t row) const { return none() ? 0 : counts_[row]; }
  // Needs count(row) > 0.
  std::span<const int32_t> columns(int64_t row) const {
    return std::span(columns_).subspan(starts_[row], counts_[row]);
  }
  int64_t bytes() const {
    return sizeof(int32_t) * (counts_.size() + starts_.size() + columns_.size());
  }

 private:
  Buffer<int32_t> counts_;
  Buffer<uint32_t> starts_;
  Buffer<int32_t> columns_;
};

}  // namespace som
