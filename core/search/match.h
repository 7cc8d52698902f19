#pragma once

#include <cstdint>

#include "core/base/matrix.h"

namespace som {

// The unit of a row that has no known value.
inline constexpr int32_t kNoUnit = -1;

struct Match {
  int32_t unit;     // Row of the codebook, or kNoUnit.
  double distance;  // As Distance() gives it; NaN with kNoUnit.

  bool operator==(const Match&) const = default;
};

// Exact ties go to the lowest unit.
inline bool Nearer(const Match& a, const Match& b) {
  return a.distance < b.distance || (a.distance == b.distance && a.unit < b.unit);
}

// A row that has a new winner.
struct Move {
  int64_t row;
  const float* values;  // The row's, perhaps in a copy that is in the cache.
  int32_t from;         // kNoUnit if it had none.
  int32_t to;
};

// For each row its k nearest units, nearest first. Exact ties go to the lowest unit.
using Matches = MatrixOf<Match>;

}  // namespace som
