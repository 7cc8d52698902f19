#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace som {

// The mean of the values that would be at `lower` and `upper` if they were sorted, where `upper` is
// `lower` or the next. Reorders them.
inline double MeanOfRanks(std::span<double> values, int64_t lower, int64_t upper) {
  const auto middle = values.begin() + upper;
  std::nth_element(values.begin(), middle, values.end());
  return lower == upper ? *middle : (*std::max_element(values.begin(), middle) + *middle) / 2;
}

// Reorders `values`, which must not be empty. An even count gives the mean of the middle two.
inline double Median(std::span<double> values) {
  return MeanOfRanks(values, (std::ssize(values) - 1) / 2, std::ssize(values) / 2);
}

}  // namespace som
