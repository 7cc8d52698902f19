#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/status.h"

namespace som {

enum class Metric { kEuclidean, kManhattan, kChebyshev, kCosine };
constexpr EnumNames<4> NamesOf(Metric) { return {"euclidean", "manhattan", "chebyshev", "cosine"}; }

// How far a row x is from a unit w. With m the mask, and over the columns that the row has:
//   euclidean  sqrt(sum m (x - w)^2)
//   manhattan  sum m |x - w|
//   chebyshev  max m |x - w|
//   cosine     1 - sum m x w / sqrt(sum m x^2 * sum m w^2), or 1 if either vector is zero
struct Measure {
  Metric metric = Metric::kEuclidean;
  std::vector<double> mask;  // A weight a feature, none negative. Empty: all ones.

  bool operator==(const Measure&) const = default;
};

absl::Status Validate(const Measure& measure, int64_t features);

// The distance that defines winners: float64, in one order of summation, with the same bits on
// every processor. Faster searches only rule units out; this settles every close call.
double Distance(const Measure& measure, std::span<const float> row, std::span<const float> unit);

}  // namespace som
