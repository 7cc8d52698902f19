#pragma once

namespace som::cuda {

// The most matches a row that the filter serves. For more, all distances are computed exactly.
inline constexpr int kMostFiltered = 4;

inline constexpr int kMostMatches = 32;

inline constexpr int kMostGroups = 64;

}  // namespace som::cuda
