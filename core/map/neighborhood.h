#pragma once

#include "core/base/enum_names.h"
#include "core/base/status.h"

namespace som {

enum class NeighborhoodKind { kGaussian, kBubble, kCutgauss, kEp, kMexicanHat, kDoubleCylinder };
constexpr EnumNames<6> NamesOf(NeighborhoodKind) {
  return {"gaussian", "bubble", "cutgauss", "ep", "mexican-hat", "double-cylinder"};
}

// How strongly a row pulls on the units around its winner.
struct Neighborhood {
  NeighborhoodKind kind = NeighborhoodKind::kGaussian;
  double ring_level = 0.5;  // The double cylinder's pull between one radius and two.

  // The pull at a squared grid distance. At radius 0 it is 1 on the winner and 0 elsewhere.
  double At(double squared_distance, double radius) const;

  // The grid distance beyond which the pull is 0.
  double Reach(double radius) const;

  // Whether the pull is negative anywhere.
  bool Repels() const;

  bool operator==(const Neighborhood&) const = default;
};

absl::Status Validate(const Neighborhood& neighborhood);

}  // namespace som
