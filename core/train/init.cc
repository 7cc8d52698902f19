#include "core/train/init.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/math/median.h"

namespace som {
namespace {

// From -1 to 1 along a side.
double Along(int64_t place, int64_t side) { return side == 1 ? 0 : 2.0 * place / (side - 1) - 1; }

// For each side of the grid, the move from its middle to its end.
MatrixOf<double> SideVectors(const std::array<int32_t, 3>& sides, const Eigenpairs& axes) {
  MatrixOf<double> vectors(3, axes.vectors.cols());
  int64_t axis = 0;
  double last_step = 0;
  for (int side = 0; side < 3; ++side) {
    if (sides[side] == 1) continue;
    // Where the data has run out of directions, fill the gaps along the last one: units that start
    // out identical would stay so.
    const bool fresh =
        axis == 0 || (axis < std::ssize(axes.values) && axes.values[axis] > 1e-12 * axes.values[0]);
    const double length =
        fresh ? std::sqrt(axes.values[axis++]) : last_step / 2 * (sides[side] - 1) / sides[side];
    last_step = 2 * length / (sides[side] - 1);
    std::ranges::transform(axes.vectors.row(axis - 1), vectors.row(side).begin(),
                           [&](double entry) { return entry * length; });
  }
  return vectors;
}

float Jittered(double value, int64_t column, const ColumnSummary& summary, Random& random) {
  const double least = summary.least[column];
  const double most = summary.most[column];
  const double reach = 0.01 * (most - least);
  return std::lerp(std::max(least, value - reach), std::min(most, value + reach), random.Uniform());
}

}  // namespace

Matrix LinearCodebook(const Grid& grid, const ColumnSummary& summary, const Eigenpairs& axes) {
  const int64_t features = std::ssize(summary.mean);
  Matrix codebook = Matrix::Uninitialized(grid.units(), features);
  if (features == 1) {
    for (int32_t unit = 0; unit < grid.units(); ++unit) {
      const double share = (Along(unit, grid.units()) + 1) / 2;
      codebook(unit, 0) = std::lerp(summary.least[0], summary.most[0], share);
    }
    return codebook;
  }

  constexpr double kLargest = std::numeric_limits<float>::max();
  const MatrixOf<double> sides = SideVectors({grid.rows(), grid.cols(), grid.layers()}, axes);
  ParallelFor(grid.units(), CeilDiv(1 << 16, features), [&](int64_t begin, int64_t end) {
    for (int64_t unit = begin; unit < end; ++unit) {
      const Cell cell = grid.CellOf(unit);
      const double down = Along(cell.row, grid.rows());
      const double across = Along(cell.col, grid.cols());
      const double through = Along(cell.layer, grid.layers());
      for (int64_t j = 0; j < features; ++j) {
        const double offset = down * sides(0, j) + across * sides(1, j) + through * sides(2, j);
        codebook(unit, j) = std::clamp(summary.mean[j] + offset, -kLargest, kLargest);
      }
    }
  });
  return codebook;
}

Matrix RandomCodebook(int64_t units, const ColumnSummary& summary, uint64_t seed) {
  Random random(seed);
  Matrix codebook = Matrix::Uninitialized(units, std::ssize(summary.mean));
  for (int64_t unit = 0; unit < units; ++unit) {
    for (int64_t j = 0; j < codebook.cols(); ++j) {
      codebook(unit, j) = std::lerp(summary.least[j], summary.most[j], random.Uniform());
    }
  }
  return codebook;
}

Matrix SampledCodebook(int64_t units, MatrixView rows, std::vector<int64_t> candidates,
                       const ColumnSummary& summary, uint64_t seed) {
  Random random(seed);
  Matrix codebook = Matrix::Uninitialized(units, rows.cols());
  absl::flat_hash_set<std::string_view> taken;
  while (std::ssize(taken) < units && !candidates.empty()) {
    std::swap(candidates[random.Below(std::ssize(candidates))], candidates.back());
    const std::span<float> unit = codebook.row(std::ssize(taken));
    for (int64_t j = 0; j < rows.cols(); ++j) {
      const float value = rows(candidates.back(), j);
      unit[j] = std::isnan(value) ? static_cast<float>(summary.mean[j]) : value;
    }
    taken.emplace(reinterpret_cast<const char*>(unit.data()), unit.size_bytes());
    candidates.pop_back();
  }
  for (int64_t unit = std::ssize(taken); unit < units; ++unit) {
    for (int64_t j = 0; j < rows.cols(); ++j) {
      codebook(unit, j) = Jittered(codebook(unit % std::ssize(taken), j), j, summary, random);
    }
  }
  return codebook;
}

Matrix CodebookAround(std::span<const double> center, int64_t units, const ColumnSummary& summary,
                      uint64_t seed) {
  Random random(seed);
  Matrix codebook = Matrix::Uninitialized(units, std::ssize(center));
  for (int64_t unit = 0; unit < units; ++unit) {
    for (int64_t j = 0; j < codebook.cols(); ++j) {
      codebook(unit, j) = Jittered(center[j], j, summary, random);
    }
  }
  return codebook;
}

std::vector<double> ColumnMedians(MatrixView rows) {
  std::vector<double> medians(rows.cols());
  ParallelFor(rows.cols(), CeilDiv(1 << 16, rows.rows()), [&](int64_t begin, int64_t end) {
    std::vector<double> known;
    for (int64_t j = begin; j < end; ++j) {
      known.clear();
      for (int64_t i = 0; i < rows.rows(); ++i) {
        if (!std::isnan(rows(i, j))) known.push_back(rows(i, j));
      }
      if (!known.empty()) medians[j] = Median(known);
    }
  });
  return medians;
}

}  // namespace som
