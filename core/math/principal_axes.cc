#include "core/math/principal_axes.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/math/gemm.h"
#include "core/math/sample.h"

namespace som {
namespace {

// Up to here, building the covariance costs less than the passes that iterating would take.
constexpr int64_t kMostColumnsToHold = 256;
// Only the held covariance knows how many rows each pair of columns shares.
constexpr int64_t kMostColumnsToHoldWithGaps = 1024;

// More rows than this would not change a first guess at the map.
constexpr int64_t kSampledValues = 1 << 21;
constexpr int64_t kFewestSampledRows = 4096;

// Sums add(begin, end, sum) over batches that cover [0, count), in an order that is fixed.
MatrixOf<double> SumInOrder(int64_t count, int64_t batch, int64_t sum_rows, int64_t sum_cols,
                            const std::stop_token& stop,
                            absl::FunctionRef<void(int64_t, int64_t, MatrixOf<double>&)> add) {
  const int64_t most_parts = std::clamp<int64_t>((1 << 20) / (sum_rows * sum_cols), 2, 64);
  const int64_t part_size = RoundUp(CeilDiv(count, most_parts), batch);
  std::vector<MatrixOf<double>> parts(CeilDiv(count, part_size));
  ParallelFor(count, part_size, [&](int64_t begin, int64_t end) {
    MatrixOf<double>& sum = parts[begin / part_size] = {sum_rows, sum_cols};
    for (int64_t first = begin; first < end && !stop.stop_requested(); first += batch) {
      add(first, std::min(end, first + batch), sum);
    }
  });
  for (size_t p = 1; p < parts.size(); ++p) {
    std::ranges::transform(parts[0].values(), parts[p].values(), parts[0].data(), std::plus());
  }
  return std::move(parts[0]);
}

// The same over batches of rows that fit the cache.
MatrixOf<double> SumOverRows(MatrixView rows, int64_t sum_rows, int64_t sum_cols,
                             const std::stop_token& stop,
                             absl::FunctionRef<void(MatrixView, MatrixOf<double>&)> add) {
  const int64_t batch = std::clamp<int64_t>((1 << 15) / rows.cols(), 12, 256);
  return SumInOrder(
      rows.rows(), batch, sum_rows, sum_cols, stop,
      [&](int64_t begin, int64_t end, MatrixOf<double>& sum) { add(rows.Slice(begin, end), sum); });
}

// value(x, column) for each known x and 0 for the others, in padded rows.
template <typename Value>
MatrixOf<double> Widen(MatrixView rows, Value value) {
  auto wide = MatrixOf<double>::Uninitialized(rows.rows(), PaddedWidth<double>(rows.cols()));
  for (int64_t i = 0; i < rows.rows(); ++i) {
    const float* in = &rows(i, 0);
    double* out = &wide(i, 0);
#pragma omp simd
    for (int64_t j = 0; j < rows.cols(); ++j) {
      const double mapped = value(in[j], j);
      out[j] = std::isnan(mapped) ? 0 : mapped;
    }
    std::fill(out + rows.cols(), out + wide.cols(), 0.0);
  }
  return wide;
}

// X'X, where X is the rows through `value`.
template <typename Value>
MatrixOf<double> ColumnProducts(MatrixView rows, const std::stop_token& stop, Value value) {
  const int64_t width = PaddedWidth<double>(rows.cols());
  return SumOverRows(rows, rows.cols(), width, stop, [&](MatrixView batch, MatrixOf<double>& sum) {
    const MatrixOf<double> x = Widen(batch, value);
    MultiplyAdd({sum.rows(), x.rows(), width}, {x.data(), 1, width}, {x.data(), width},
                {sum.data(), width});
  });
}

MatrixOf<double> Covariance(MatrixView rows, const ColumnSummary& summary,
                            const std::stop_token& stop) {
  const double* mean = summary.mean.data();
  MatrixOf<double> sums =
      ColumnProducts(rows, stop, [=](float x, int64_t j) { return x - mean[j]; });
  const MatrixOf<double> counts =
      summary.has_missing ? ColumnProducts(rows, stop, [](float x, int64_t) { return 0.0 * x + 1; })
                          : MatrixOf<double>(sums.rows(), sums.cols(), rows.rows());
  std::ranges::transform(sums.values(), counts.values(), sums.data(),
                         [](double sum, double count) { return count > 0 ? sum / count : 0; });
  return sums;
}

// a * vectors, of a's first vectors.rows() columns.
MatrixOf<double> Times(const MatrixOf<double>& a, const MatrixOf<double>& vectors) {
  MatrixOf<double> product(a.rows(), kOperatorWidth);
  MultiplyAdd({a.rows(), vectors.rows(), kOperatorWidth}, {a.data(), a.cols(), 1},
              {vectors.data(), kOperatorWidth}, {product.data(), kOperatorWidth});
  return product;
}

absl::StatusOr<Eigenpairs> EigenpairsOf(const MatrixOf<double>& symmetric, int count,
                                        const std::stop_token& stop) {
  const auto multiply = [&](const MatrixOf<double>& vectors) { return Times(symmetric, vectors); };
  return LargestEigenpairs(symmetric.rows(), multiply, count, 1e-10, stop);
}

// For a few wide rows X, through `value`: XX' is small, has the eigenvalues of X'X, and X' turns
// its eigenvectors into theirs.
template <typename Value>
absl::StatusOr<Eigenpairs> AxesFromRowProducts(MatrixView rows, int count,
                                               const std::stop_token& stop, Value value) {
  constexpr int64_t kBatch = 256;
  const int64_t width = PaddedWidth<double>(rows.rows());
  const auto transposed = [&](int64_t begin, int64_t end) {
    MatrixOf<double> x(end - begin, width);
    for (int64_t i = 0; i < rows.rows(); ++i) {
      for (int64_t j = begin; j < end; ++j)
        x(j - begin, i) = std::isnan(rows(i, j)) ? 0 : value(rows(i, j), j);
    }
    return x;
  };
  const auto add = [&](int64_t begin, int64_t end, MatrixOf<double>& sum) {
    const MatrixOf<double> x = transposed(begin, end);
    MultiplyAdd({width, x.rows(), width}, {x.data(), 1, width}, {x.data(), width},
                {sum.data(), width});
  };
  SOM_ASSIGN_OR_RETURN(
      const Eigenpairs small,
      EigenpairsOf(SumInOrder(rows.cols(), kBatch, width, width, stop, add), count, stop));

  MatrixOf<double> mix(width, kOperatorWidth);
  for (int k = 0; k < count && small.values[k] > 1e-14 * small.values[0]; ++k) {
    for (int64_t i = 0; i < width; ++i)
      mix(i, k) = small.vectors(k, i) / std::sqrt(small.values[k]);
  }
  Eigenpairs axes{small.values, {count, rows.cols()}};
  ParallelFor(rows.cols(), kBatch, [&](int64_t begin, int64_t end) {
    const MatrixOf<double> part = Times(transposed(begin, end), mix);
    for (int k = 0; k < count; ++k) {
      for (int64_t j = begin; j < end; ++j) axes.vectors(k, j) = part(j - begin, k);
    }
  });
  for (int k = 0; k < count; ++k) Orient(axes.vectors.row(k));
  return axes;
}

}  // namespace

absl::StatusOr<Eigenpairs> PrincipalAxes(MatrixView rows, const ColumnSummary& summary, int count,
                                         const std::stop_token& stop) {
  const int64_t cols = rows.cols();
  if (const int64_t enough = std::max(kFewestSampledRows, kSampledValues / cols);
      rows.rows() > enough) {
    const Matrix sample = EvenlySpacedRows(rows, enough);
    const ColumnSummary sampled = SummarizeColumns(sample);
    // If a few rows hold all the variation, the sample may have missed it.
    if (sampled.least != sampled.most) return PrincipalAxes(sample, sampled, count, stop);
  }
  if (cols <= (summary.has_missing ? kMostColumnsToHoldWithGaps : kMostColumnsToHold)) {
    return EigenpairsOf(Covariance(rows, summary, stop), count, stop);
  }

  // With n_i and n_j known values of N, two columns share about n_i n_j / N rows.
  std::vector<double> scales(cols);
  for (int64_t j = 0; j < cols; ++j) {
    scales[j] = std::sqrt(rows.rows()) / std::max(1.0, summary.count[j]);
  }
  const auto centered = [mean = summary.mean.data(), scale = scales.data()](float x, int64_t j) {
    return (x - mean[j]) * scale[j];
  };
  if (rows.rows() <= kMostColumnsToHold) return AxesFromRowProducts(rows, count, stop, centered);
  const auto multiply = [&](const MatrixOf<double>& vectors) {
    return SumOverRows(rows, cols, kOperatorWidth, stop,
                       [&](MatrixView batch, MatrixOf<double>& sum) {
                         const MatrixOf<double> x = Widen(batch, centered);
                         const MatrixOf<double> scores = Times(x, vectors);
                         MultiplyAdd({cols, x.rows(), kOperatorWidth}, {x.data(), 1, x.cols()},
                                     {scores.data(), kOperatorWidth}, {sum.data(), kOperatorWidth});
                       });
  };
  return LargestEigenpairs(cols, multiply, count, 1e-4, stop);
}

}  // namespace som
