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
    case NeighborhoodKind::kMexicanHat:
      // With a deeper brim the pushes outweigh the pulls, and drive most units off the data.
      return (1 - relative / 4) * std::exp(-relative / 2);
    case NeighborhoodKind::kDoubleCylinder:
      return squared_distance <= radius * radius ? 1 : ring_level;
  }
  return 0;
}

double Neighborhood::Reach(double radius) const {
  if (kind == NeighborhoodKind::kGaussian || kind == NeighborhoodKind::kMexicanHat) {
    return kGaussianReach * radius;
  }
  return kind == NeighborhoodKind::kDoubleCylinder ? 2 * radius : radius;
}

bool Neighborhood::Repels() const {
  return kind == NeighborhoodKind::kMexicanHat ||
         (kind == NeighborhoodKind::kDoubleCylinder && ring_level < 0);
}

absl::Status Validate(const Neighborhood& neighborhood) {
  if (std::abs(neighborhood.ring_level) <= 1) return absl::OkStatus();
  return Invalid("--ring-level must be from -1 to 1, not %g", neighborhood.ring_level);
}

}  // namespace som
