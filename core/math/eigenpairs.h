#pragma once

#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace som {

struct Eigenpairs {
  std::vector<double> values;  // Falling.
  MatrixOf<double> vectors;    // One a row, oriented, and of length 1 or 0.
};

// Flips the vector if need be, so that its entry of largest magnitude is positive.
void Orient(std::span<double> vector);

// How many vectors a SymmetricOperator gets at a time.
inline constexpr int64_t kOperatorWidth = 8;

// Multiplies a symmetric matrix, which need not be held, with a size x kOperatorWidth matrix.
using SymmetricOperator = absl::FunctionRef<MatrixOf<double>(const MatrixOf<double>&)>;

// The `count` largest eigenpairs, by block Lanczos. Needs count <= min(size, kOperatorWidth).
// Stops when they are good to `tolerance` of the largest value, or after 32 products.
absl::StatusOr<Eigenpairs> LargestEigenpairs(int64_t size, SymmetricOperator multiply, int count,
                                             double tolerance, const std::stop_token& stop);

}  // namespace som
