#include "core/search/measure.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/search/measure.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "core/search/distance-inl.h"

#if HWY_ONCE
namespace som {

HWY_EXPORT(ExactDistance);

double Distance(const Measure& measure, std::span<const float> row, std::span<const float> unit) {
  return HWY_DYNAMIC_DISPATCH(ExactDistance)(measure, row.data(), unit.data(), std::ssize(row));
}

absl::Status Validate(const Measure& measure, int64_t features) {
  // Keeps every weighted sum of float32 values finite, and none of its terms denormal.
  constexpr double kLeast = 1e-30;
  constexpr double kMost = 1e30;
  const std::vector<double>& mask = measure.mask;
  if (mask.empty()) return absl::OkStatus();
  if (std::ssize(mask) != features) {
    return Invalid("--mask has %d weights, but there are %d features; give one for each",
                   mask.size(), features);
  }
  for (const double weight : mask) {
    if (weight != 0 && !(kLeast <= weight && weight <= kMost)) {
      return Invalid("--mask has the weight %g; each must be 0 or from %g to %g", weight, kLeast,
                     kMost);
    }
  }
  if (std::ranges::max(mask) == 0) return Invalid("--mask needs at least one weight above 0");
  return absl::OkStatus();
}

}  // namespace som
#endif
