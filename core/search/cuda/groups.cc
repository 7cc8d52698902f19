#include "core/search/cuda/groups.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/math/column_summary.h"
#include "core/math/median.h"

namespace som::cuda {
namespace {

// The distance in the space where the filter works, which under cosine is that of unit vectors.
double SquaredGap(const Measure& measure, std::span<const float> row,
                  std::span<const float> center) {
  const double distance = Distance(measure, row, center);
  return measure.metric == Metric::kCosine ? 2 * distance : distance * distance;
}

// Under cosine, scales a vector to length 1. A column that the mask leaves out becomes 0.
void Normalize(const Measure& measure, std::span<float> vector) {
  if (measure.metric != Metric::kCosine) return;
  const double length =
      Distance({Metric::kEuclidean, measure.mask}, vector, std::vector<float>(vector.size()));
  for (size_t j = 0; j < vector.size(); ++j) {
    const bool counts = length > 0 && (measure.mask.empty() || measure.mask[j] > 0);
    vector[j] = counts ? static_cast<float>(vector[j] / length) : 0;
  }
}

// The seeding of k-means++: for each seed, the rows that are nearest to it.
std::vector<std::vector<int64_t>> SplitBySeeds(MatrixView rows, const Measure& measure, int most) {
  const std::vector<double> mean = SummarizeColumns(rows).mean;
  std::vector<double> gaps(rows.rows(), INFINITY);
  std::vector<double> running(rows.rows());
  std::vector<int> nearest(rows.rows());
  std::vector<float> seed(rows.cols());
  Random random(0);
  int64_t chosen = 0;
  for (int group = 0; group < most && chosen < rows.rows(); ++group) {
    std::ranges::transform(rows.row(chosen), mean, seed.begin(), [](float value, double otherwise) {
      return std::isnan(value) ? static_cast<float>(otherwise) : value;
    });
    ParallelFor(rows.rows(), CeilDiv(1 << 15, rows.cols()), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const double gap = SquaredGap(measure, rows.row(i), seed);
        if (gap >= gaps[i]) continue;
        gaps[i] = gap;
        nearest[i] = group;
      }
    });
    std::partial_sum(gaps.begin(), gaps.end(), running.begin());
    chosen = std::ranges::upper_bound(running, random.Uniform() * running.back()) - running.begin();
  }
  std::vector<std::vector<int64_t>> members(most);
  for (int64_t i = 0; i < rows.rows(); ++i) members[nearest[i]].push_back(i);
  std::erase_if(members, [](const auto& group) { return group.empty(); });
  return members;
}

Matrix Gather(MatrixView rows, std::span<const int64_t> chosen) {
  Matrix gathered = Matrix::Uninitialized(std::ssize(chosen), rows.cols());
  for (int64_t i = 0; i < gathered.rows(); ++i) {
    std::ranges::copy(rows.row(chosen[i]), gathered.row(i).begin());
  }
  return gathered;
}

}  // namespace

Matrix SampleRows(MatrixView rows) {
  const int64_t count =
      std::min({rows.rows(), int64_t{2048}, CeilDiv(int64_t{1} << 23, rows.cols())});
  Random random(0);
  std::vector<int64_t> chosen(count);
  for (int64_t i = 0; i < count; ++i) {
    const auto within = static_cast<int64_t>(random.Uniform() * rows.rows());
    chosen[i] = (i * rows.rows() + within) / count;
  }
  return Gather(rows, chosen);
}

Groups FindGroups(MatrixView sample, const Measure& measure, int most) {
  Matrix rows = Matrix::CopyOf(sample);
  for (int64_t i = 0; i < rows.rows(); ++i) Normalize(measure, rows.row(i));
  const auto members = SplitBySeeds(rows, measure, most);

  Groups groups{Matrix(std::ssize(members), rows.cols())};
  std::vector<double> radii;
  for (int64_t group = 0; group < groups.centers.rows(); ++group) {
    const std::span<float> center = groups.centers.row(group);
    std::ranges::copy(SummarizeColumns(Gather(rows, members[group])).mean, center.begin());
    Normalize(measure, center);
    Buffer<double> gaps;
    for (const int64_t i : members[group]) gaps.push_back(SquaredGap(measure, rows.row(i), center));
    radii.push_back(members[group].size() > 1 ? std::sqrt(Median(gaps)) : 0);
  }

  // A group without any spread in the sample borrows the others'.
  Buffer<double> spread;
  std::ranges::copy_if(radii, std::back_inserter(spread), [](double r) { return r > 0; });
  const double usual = spread.empty() ? 1 : Median(spread);
  for (const double radius : radii) groups.scales.push_back(1 / (radius > 0 ? radius : usual));
  return groups;
}

}  // namespace som::cuda
