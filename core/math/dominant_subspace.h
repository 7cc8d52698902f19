#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "core/base/matrix.h"

namespace som {

// Fills `out` with the rows from `begin` on. Called from several threads.
using RowFiller = absl::FunctionRef<void(int64_t begin, MatrixSpan<float> out)>;

// `count` directions that roughly span the most of `rows` centred rows, whose `width` is padded.
// They are the first columns of a matrix of padded width, and orthonormal up to their rounding to
// float32. A direction that the rows do not have is zero.
Matrix DominantSubspace(int64_t rows, int64_t width, RowFiller fill, int64_t count);

}  // namespace som
