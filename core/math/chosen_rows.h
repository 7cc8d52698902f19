#pragma once

#include <algorithm>
#include <cstdint>

#include "core/base/matrix.h"

namespace som {

// A copy of the rows whose numbers are `chosen`, in that order.
template <typename Indices>
Matrix ChosenRows(MatrixView rows, const Indices& chosen) {
  Matrix copy = Matrix::Uninitialized(std::ssize(chosen), rows.cols());
  for (int64_t i = 0; i < copy.rows(); ++i) std::ranges::copy(rows.row(chosen[i]), &copy(i, 0));
  return copy;
}

}  // namespace som
