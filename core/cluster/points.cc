#include "core/cluster/points.h"

#include <algorithm>

namespace som {

Matrix RowsOf(MatrixView matrix, std::span<const int32_t> rows) {
  Matrix copy = Matrix::Uninitialized(std::ssize(rows), matrix.cols());
  for (size_t i = 0; i < rows.size(); ++i)
    std::ranges::copy(matrix.row(rows[i]), copy.row(i).begin());
  return copy;
}

GroupSums::GroupSums(const Points& points, std::span<const int32_t> groups)
    : points_(points),
      sizes_(std::ranges::max(groups) + 1),
      weights_(sizes_.size()),
      sums_(std::ssize(sizes_), points.places.cols()) {
  for (int32_t point = 0; point < points.size(); ++point) Count(point, groups[point], 1);
}

void GroupSums::Count(int32_t point, int32_t group, int sign) {
  const double weight = sign * points_.weights[point];
  const std::span<double> sum = sums_.row(group);
  const std::span<const float> place = points_.places.row(point);
  for (size_t j = 0; j < sum.size(); ++j) sum[j] += weight * place[j];
  weights_[group] += weight;
  sizes_[group] += sign;
}

Points GroupSums::Centroids() const {
  Points means{Matrix::Uninitialized(sums_.rows(), sums_.cols()), weights_};
  for (int32_t group = 0; group < means.size(); ++group) {
    std::ranges::transform(sums_.row(group), means.places.row(group).begin(),
                           [&](double sum) { return static_cast<float>(sum / weights_[group]); });
  }
  return means;
}

}  // namespace som
