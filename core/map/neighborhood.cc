#include "core/map/neighborhood.h"

#include <algorithm>
#include <cmath>

namespace som {
namespace {

// In radii. Further out the Gaussian leaves the normal float64 numbers, and arithmetic stalls.
constexpr double kGaussianReach = 37;

}  // namespace

double Neighborhood::At(double squared_distance, double radius) const {
  if (squared_distance == 0) return 1;
  const double reach = Reach(radius);
  if (squared_distance > reach * reach) return 0;
  const double relative = squared_distance / (radius * radius);
  switch (kind) {
    case NeighborhoodKind::kGaussian:
    case NeighborhoodKind::kCutgauss:
      return std::exp(-relative / 2);
    case NeighborhoodKind::kBubble:
      return 1;
    case NeighborhoodKind::kEp:
      return std::max(0.0, 1 - relative);
  }
  return 0;
}

double Neighborhood::Reach(double radius) const {
  return kind == NeighborhoodKind::kGaussian ? kGaussianReach * radius : radius;
}

}  // namespace som
