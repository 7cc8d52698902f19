#pragma once

#include "core/base/enum_names.h"

namespace som {

enum class NeighborhoodKind { kGaussian, kBubble, kCutgauss, kEp };
constexpr EnumNames<4> NamesOf(NeighborhoodKind) {
  return {"gaussian", "bubble", "cutgauss", "ep"};
}

// How strongly a row pulls on the units around its winner.
struct Neighborhood {
  NeighborhoodKind kind = NeighborhoodKind::kGaussian;

  // The pull at a squared grid distance. At radius 0 it is 1 on the winner and 0 elsewhere.
  double At(double squared_distance, double radius) const;

  // The grid distance beyond which the pull is 0.
  double Reach(double radius) const;

  bool operator==(const Neighborhood&) const = default;
};

}  // namespace som
