#pragma once

#include <cstdint>

#include "core/base/parallel.h"

namespace som {

// A product sums this many terms from zero before it adds them to its total, which bounds its
// error.
inline constexpr int64_t kProductRun = 128;

// A matrix with any strides, so also a transposed one, or a Toeplitz one laid over its diagonals.
template <typename T>
struct Strided {
  const T* data;
  int64_t row_stride;
  int64_t col_stride;
};

// A row-major matrix whose rows are `stride` values apart.
template <typename T>
struct RowsAt {
  T* data;
  int64_t stride;
};

struct ProductShape {
  int64_t rows;   // Of a and c.
  int64_t depth;  // Columns of a, rows of b.
  int64_t cols;   // Of b and c: a PaddedWidth.
};

// `cols` rounded up to whole cache lines.
template <typename T>
constexpr int64_t PaddedWidth(int64_t cols) {
  return RoundUp(cols, 64 / sizeof(T));
}

// c += a * b on the calling thread, with the widest SIMD that the processor has. Each entry is
// summed in order of depth, so it does not depend on how the caller splits the rows or columns.
void MultiplyAdd(ProductShape shape, Strided<float> a, RowsAt<const float> b, RowsAt<float> c);
void MultiplyAdd(ProductShape shape, Strided<double> a, RowsAt<const double> b, RowsAt<double> c);

}  // namespace som
