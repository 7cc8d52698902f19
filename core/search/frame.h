#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/matrix.h"
#include "core/search/gaps.h"
#include "core/search/measure.h"

namespace som {

enum class Precision { kFloat32, kInt16 };

// How vectors are written down for scoring. int16 and axes need the Euclidean or the cosine metric.
struct Method {
  Precision precision = Precision::kFloat32;
  int axes = 0;  // Keep this many principal components and the length of the rest. 0: all columns.

  bool operator==(const Method&) const = default;
};

struct Placed {
  Matrix vectors;              // In rows padded with zeros.
  bool any_unbounded = false;  // For the cosine metric: one of them has no direction.
};

// Rows that follow a matrix of records, so that a vector can be loaded or stored at any of them.
inline constexpr int64_t kSpareRecords = 6;

// The coordinates in which rows and units are scored: centred, with the mask folded in, and for
// the cosine metric on the unit sphere. A *score* is a distance there, squared unless the metric is
// Manhattan or Chebyshev. Whatever the rounding, the score computed from two encodings, with both
// bases added, is no more than the true one.
class Frame {
 public:
  // Fits the centre and the axes to some of `examples`. A poor fit costs time, never exactness.
  Frame(const Measure& measure, Method method, MatrixView examples);

  const Measure& measure() const { return measure_; }
  Method method() const { return method_; }
  int64_t features() const { return features_; }
  std::span<const float> center() const { return constants_.center; }
  std::span<const float> scales() const { return constants_.scales; }
  int64_t words() const { return words_; }
  bool squared() const {
    return measure_.metric == Metric::kEuclidean || measure_.metric == Metric::kCosine;
  }

  // False with hundreds of thousands of columns, where float32 sums say too little.
  bool bounds_anything() const { return constants_.relative_error < 0.1F; }

  // Without axes, the true score exceeds the computed one by at most the two vectors' slacks.
  struct SlackRule {
    float factor;
    float floor;
  };
  SlackRule slack() const { return slack_; }
  float Slack(float base) const { return slack_.factor * base + slack_.floor; }

  // The rows `order` of `vectors`, or all of them, in these coordinates. A missing value lands on
  // the centre, or stays NaN where the score is not squared.
  Placed Place(MatrixView vectors, std::span<const int32_t> order = {}) const;
  void Place(std::span<const float> vector, std::span<float> placed) const;

  // A vector's record has words() words, each a float32 or two int16; then what one step of an
  // int16 stands for; then its *base*, which is its squared length less its share of the error.
  int64_t record_size() const { return words_ + 2; }

  // Encodes in parallel. The sink gets runs of records that start at a multiple of 16.
  using RecordSink = absl::FunctionRef<void(int64_t first, MatrixView records)>;
  void Encode(MatrixView vectors, std::span<int32_t> gap_counts, RecordSink sink) const;
  // Returns false if any of the vectors is unbounded.
  bool EncodePlaced(MatrixView placed, RecordSink sink) const;

  // What the kernels read. The vectors are padded like placed rows.
  struct Constants {
    Buffer<float> center;
    Buffer<float> scales;
    std::vector<double> exact_scales;
    Matrix axes;               // Features x (axes + 1), the last column zero.
    float relative_error = 0;  // Of a score, against the sum of both lengths.
    float absolute_error = 0;  // For each vector.
    float rest_error = 0;      // Of the squared length that the axes leave out, against the whole.
  };

 private:
  void FitCenter(MatrixView examples);
  void BoundErrors();
  void Encode(MatrixView vectors, bool placed, std::span<int32_t> gap_counts,
              RecordSink sink) const;

  Measure measure_;
  Method method_;
  int64_t features_;
  int64_t words_;
  Constants constants_;
  SlackRule slack_{};
};

}  // namespace som
