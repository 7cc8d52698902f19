#pragma once

#include <algorithm>
#include <cstdint>

#include "core/base/matrix.h"

namespace som {

// Row number `i` of `count` that are spread over `rows`: one from each equal stretch, at a place in
// it that varies, so that periodic data does not show only one of its phases.
inline int64_t SpreadRow(int64_t i, int64_t count, int64_t rows) {
  const int64_t begin = i * rows / count;
  return begin + i * 7919 % ((i + 1) * rows / count - begin);
}

// At most `count` of the rows.
inline Matrix EvenlySpacedRows(MatrixView rows, int64_t count) {
  Matrix sample = Matrix::Uninitialized(std::min(count, rows.rows()), rows.cols());
  for (int64_t i = 0; i < sample.rows(); ++i) {
    std::ranges::copy(rows.row(SpreadRow(i, sample.rows(), rows.rows())), &sample(i, 0));
  }
  return sample;
}

}  // namespace som
