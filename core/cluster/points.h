#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/matrix.h"

namespace som {

// What is clustered: places in Euclidean space, each with a weight above 0.
struct Points {
  Matrix places;
  std::vector<double> weights;

  int32_t size() const { return static_cast<int32_t>(weights.size()); }
};

// A copy of these rows.
Matrix RowsOf(MatrixView matrix, std::span<const int32_t> rows);

// A group for each point, from 0 without a gap.
using Groups = std::vector<int32_t>;

// What each group's points add up to. The points must outlive it.
class GroupSums {
 public:
  GroupSums(const Points& points, std::span<const int32_t> groups);

  int32_t SizeOf(int32_t group) const { return sizes_[group]; }

  // `sign` is 1 to add the point to the group, and -1 to take it out.
  void Count(int32_t point, int32_t group, int sign);

  // One point for each group, at its weighted mean and with its whole weight.
  Points Centroids() const;

 private:
  const Points& points_;
  std::vector<int32_t> sizes_;
  std::vector<double> weights_;
  MatrixOf<double> sums_;
};

}  // namespace som
