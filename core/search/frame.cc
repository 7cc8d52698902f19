#include "core/search/frame.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/math/dominant_subspace.h"
#include "core/math/gemm.h"
#include "core/math/sample.h"
#include "core/search/encode.h"

namespace som {
namespace {

// The most that one float32 operation is off by.
constexpr double kRounding = 0x1p-24;

int64_t RowsInCache(int64_t features) {
  return std::clamp<int64_t>((1 << 15) / features / 48 * 48, features > 2048 ? 16 : 48, 192);
}

int64_t WordsFor(Method method, int64_t features) {
  const int64_t values = method.axes > 0 ? method.axes + 1 : features;
  return method.precision == Precision::kInt16 ? CeilDiv(values, 2) : values;
}

}  // namespace

Frame::Frame(const Measure& measure, Method method, MatrixView examples)
    : measure_(measure),
      method_(method),
      features_(examples.cols()),
      words_(WordsFor(method, features_)) {
  const int64_t width = PaddedWidth<float>(features_);
  constants_.center.assign(width, 0);
  constants_.exact_scales.assign(width, 0);
  for (int64_t j = 0; j < features_; ++j) {
    const double weight = measure.mask.empty() ? 1 : measure.mask[j];
    constants_.exact_scales[j] = squared() ? std::sqrt(weight) : weight;
  }
  constants_.scales.assign(constants_.exact_scales.begin(), constants_.exact_scales.end());

  const Matrix sample = EvenlySpacedRows(examples, 192);
  FitCenter(measure.metric == Metric::kCosine ? Place(sample).vectors : sample);
  if (method.axes > 0) {
    const int64_t count =
        std::min(examples.rows(), std::clamp<int64_t>(examples.rows() / 8, 1024, 8192));
    const auto rows = [&](int64_t begin, MatrixSpan<float> out) {
      for (int64_t i = 0; i < out.rows(); ++i) {
        Place(examples.row(SpreadRow(begin + i, count, examples.rows())), out.row(i));
      }
    };
    constants_.axes = DominantSubspace(count, width, rows, method.axes);
  }
  BoundErrors();
}

// The median of three means, which one wild row cannot drag away.
void Frame::FitCenter(MatrixView examples) {
  Matrix sums(3, features_);
  Matrix counts(3, features_);
  for (int64_t i = 0; i < examples.rows(); ++i) {
    const float* row = &examples(i, 0);
    float* sum = &sums(i % 3, 0);
    float* count = &counts(i % 3, 0);
#pragma omp simd
    for (int64_t j = 0; j < features_; ++j) {
      const bool usable = std::abs(row[j]) < 1e30F;
      sum[j] += usable ? row[j] : 0;
      count[j] += usable ? 1.0F : 0;
    }
  }
  for (int64_t j = 0; j < features_; ++j) {
    const auto mean = [&](int part) { return sums(part, j) / std::max(1.0F, counts(part, j)); };
    const auto [low, high] = std::minmax({mean(0), mean(1)});
    constants_.center[j] = std::clamp(mean(2), low, high);
  }
}

// With x and w placed, each error below is a multiple of |x|^2 + |w|^2, as 2|x||w| is no more than
// that. For the scores that are not squared, read |x| + |w|.
void Frame::BoundErrors() {
  const auto columns = static_cast<double>(features_);
  // Sums over the columns: the lengths, twice the squares under a row's gaps, and a float32
  // product. The constant covers placing, and the few operations that combine and compare scores.
  double error = ((method_.precision == Precision::kInt16 ? 3 : 4) * columns + 28) * kRounding;
  if (method_.precision == Precision::kInt16) {
    // Each of the two vectors moves by at most half a step in each value.
    error += std::sqrt(2.0 * words()) / kQuantizedLength;
  }
  if (method_.axes > 0) {
    const int64_t roundings = std::min(features_, kProductRun) + features_ / kProductRun + 3;
    const double projection = roundings * kRounding * std::sqrt(method_.axes);
    constants_.rest_error = 2.1 * projection + (columns + method_.axes + 16) * kRounding;
    error += 2.1 * projection + (method_.axes + 8) * kRounding;
  }
  error *= 1 + 4 * error;  // Covers the products of errors, as long as bounds_anything().
  constants_.relative_error = error;
  constants_.absolute_error = measure_.metric == Metric::kCosine ? (columns + 8) * 2e-15 : 0;

  // Twice the error, in terms of the base that has it taken off.
  slack_.factor = squared() ? 2 * error / (1 - error) : -2;
  slack_.floor = 4 * (constants_.absolute_error + error * kTinyLength);
}

Placed Frame::Place(MatrixView vectors, std::span<const int32_t> order) const {
  Matrix placed = Matrix::Uninitialized(vectors.rows(), PaddedWidth<float>(features_));
  Buffer<int32_t> gap_counts(vectors.rows());
  ParallelFor(vectors.rows(), CeilDiv(1 << 15, features_), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t row = order.empty() ? i : order[i];
      PlaceVectors(measure_.metric, constants_, vectors.Slice(row, row + 1),
                   placed.span().Slice(i, i + 1), &gap_counts[i]);
    }
  });
  return {std::move(placed), std::ranges::count(gap_counts, kUnbounded) > 0};
}

void Frame::Place(std::span<const float> vector, std::span<float> placed) const {
  int32_t gap_count = 0;
  PlaceVectors(measure_.metric, constants_, {vector.data(), 1, features_},
               {placed.data(), 1, std::ssize(placed)}, &gap_count);
}

void Frame::Encode(MatrixView vectors, std::span<int32_t> gap_counts, RecordSink sink) const {
  Encode(vectors, false, gap_counts, sink);
}

bool Frame::EncodePlaced(MatrixView placed, RecordSink sink) const {
  std::vector<int32_t> gap_counts(placed.rows());
  Encode(placed, true, gap_counts, sink);
  return std::ranges::count(gap_counts, kUnbounded) == 0;
}

void Frame::Encode(MatrixView vectors, bool placed, std::span<int32_t> gap_counts,
                   RecordSink sink) const {
  const int64_t batch = RowsInCache(features_);
  ParallelFor(vectors.rows(), (placed ? 2 : 8) * batch, [&](int64_t begin, int64_t end) {
    const int64_t most = std::min(batch, end - begin);
    Matrix scratch = Matrix::Uninitialized(placed ? 0 : most, PaddedWidth<float>(features_));
    Matrix records(most + kSpareRecords, record_size());
    for (int64_t first = begin; first < end; first += batch) {
      MatrixView part = vectors.Slice(first, std::min(end, first + batch));
      if (!placed) {
        PlaceVectors(measure_.metric, constants_, part, scratch, &gap_counts[first]);
        part = scratch.view().Slice(0, part.rows());
      }
      EncodeVectors(*this, constants_, part, records, &gap_counts[first]);
      sink(first, records.view().Slice(0, part.rows()));
    }
  });
}

}  // namespace som
