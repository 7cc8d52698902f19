#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/cluster/points.h"

// How well groups stand apart, and how many to make.
namespace som {

// From -1 to 1, weighted.
struct Silhouette {
  double mean = 0;
  double weakest = 0;  // The least of the groups' own means.
};

// Keeps the distances between all points, so it is for a few hundred.
class Silhouettes {
 public:
  // Needs at least 2 points, which must outlive it. Each stands for as many rows as it weighs, and
  // they are about its spread apart.
  Silhouettes(const Points& points, std::span<const double> spreads);

  // Needs at least 2 groups.
  Silhouette Of(std::span<const int32_t> groups) const;

 private:
  std::span<const double> weights_;
  MatrixOf<double> distances_;
};

// Below this mean, groups are parts of one cloud.
inline constexpr double kClearSilhouette = 0.5;

// Given those of 2 groups, of 3 and so on: the number with the best mean, or a greater one whose
// groups all stand well apart. If none is clear, the least number that is nearly the best.
int32_t ChooseGroupCount(std::span<const Silhouette> silhouettes);

}  // namespace som
