#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/matrix.h"
#include "core/search/measure.h"

namespace som {

enum class Precision { kFloat32, kInt16 };

// How vectors are written down for scoring. int16 and axes need the Euclidean or the cosine metric.
struct Method {
  Precision precision = Precision::kFloat32;
  int axes = 0;  // Keep this many principal components and the length of the rest. 0: all columns.

  bool operator==(const Method&) const = default;
};

// What scoring needs to know of a vector besides its words.
struct VectorInfo {
  // Marks a vector that float32 cannot bound, such as one of length 1e20.
  static constexpr int32_t kUnbounded = -1;

  float scale;   // What one step of an int16 stands for.
  float base;    // Its share of a score: its squared length, less its share of the error.
  int32_t gaps;  // How many values it lacks, or kUnbounded.
};

struct Placed {
  Matrix vectors;              // In rows padded with zeros.
  bool any_unbounded = false;  // For the cosine metric: one of them has no direction.
};

struct EncodedVectors {
  // A word is a float32 or two int16. Spare rows follow, so that loads can run past the last one.
  MatrixOf<uint32_t> words;
  Buffer<VectorInfo> info;
  std::vector<int64_t> gap_starts;  // By vector, into gap_columns. Empty if none has gaps.
  Buffer<int32_t> gap_columns;

  std::span<const int32_t> Gaps(int64_t vector) const {
    return std::span(gap_columns).subspan(gap_starts[vector], info[vector].gaps);
  }
  int64_t bytes() const;
};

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

  // Both run in parallel.
  EncodedVectors Encode(MatrixView vectors) const;
  EncodedVectors EncodePlaced(MatrixView placed) const;

  // What the kernels read. The vectors are padded like placed rows.
  struct Constants {
    Buffer<float> center;
    Buffer<float> scales;
    std::vector<double> exact_scales;
    Matrix axes;                 // Features x (axes + 1), the last column zero.
    float relative_error = 0;    // Of a score, against the sum of both lengths.
    float absolute_error = 0;    // For each vector.
    float projection_error = 0;  // Of a vector's components, against its length.
  };

 private:
  void FitCenter(MatrixView examples);
  void BoundErrors();
  EncodedVectors Encode(MatrixView vectors, bool placed) const;

  Measure measure_;
  Method method_;
  int64_t features_;
  int64_t words_;
  Constants constants_;
  SlackRule slack_{};
};

}  // namespace som
