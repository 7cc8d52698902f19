#pragma once

#include <cstdint>

#include "core/base/matrix.h"

namespace som {

// `count` directions that roughly span the most of the centred `rows`, whose width is padded. They
// are the first columns of a matrix of padded width, and orthonormal up to their rounding to
// float32. A direction that the rows do not have is zero.
Matrix DominantSubspace(MatrixView rows, int64_t count);

}  // namespace som
