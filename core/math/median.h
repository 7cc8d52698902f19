#pragma once

#include <algorithm>
#include <span>

namespace som {

// Reorders `values`, which must not be empty. An even count gives the mean of the middle two.
inline double Median(std::span<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  if (values.size() % 2 == 1) return *middle;
  return (*std::max_element(values.begin(), middle) + *middle) / 2;
}

}  // namespace som
