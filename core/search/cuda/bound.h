#pragma once

#include <cuda_fp16.h>

#include <cmath>
#include <cstdint>
#include <cstring>

// The arithmetic of the half-precision filter, shared by the kernels and by tests on the CPU.
//
// Rows are split into groups, each with a centre c and, for each codebook, a reference unit p near
// c. Up to a term that is the same for all units, a row's squared distance to a unit is
//
//   score = bias - 2 a.b,   with a = row - c, b = unit - p, bias = |unit - c|^2 - |p - c|^2.
//
// Only a.b is computed in half precision, so the error scales with |a| |b|, which is small for the
// units that matter wherever the data lie. docs/gpu.md has the whole argument.
#define SOM_ANYWHERE __host__ __device__ inline

namespace som::cuda {

// Lengths are in units of the group's typical radius. Within these limits nothing overflows
// float32; a row that would need more is compared exactly with every unit.
inline constexpr float kShortest = 0x1p-40F;
inline constexpr float kLongestRow = 0x1p30F;
inline constexpr float kLongestUnit = 0x1p80F;
inline constexpr float kLargestBias = 0x1p110F;
inline constexpr float kHighestCutoff = 0x1p90F;
inline constexpr float kRemoteBias = 0x1p100F;  // Above every cutoff: the unit never survives.

// With gaps, vectors have a second half that takes the missing columns out of the bias again: a
// row has kGapWeight / 2 where it has no value, a unit each column's part of the bias / kGapWeight.
inline constexpr double kGapWeight = 0.5;

inline constexpr int kLevels = 64;

// How vectors are laid before the filter. The arrays are in the memory of whoever uses them.
struct Space {
  int features;
  int depth;  // The values in a packed vector, with zeros at the end.
  int groups;
  bool cosine;
  bool gaps;
  const double* mask;       // Null: all ones.
  const double* root_mask;  // Null with it.
  const double* centers;    // Groups x features.
  const double* scales;     // For each group, 1 / its typical radius.
};

// What the bound needs of a packed row.
struct alignas(8) RowTerms {
  float length;  // At least |a|. Infinite if the filter cannot take the row.
  float residual;
};

struct alignas(8) UnitTerms {
  float slope;  // -2 times at least |b|.
  float bias;
};

struct alignas(8) GroupTerms {
  float offset;    // At least |p - c|. Infinite if the filter cannot take some unit.
  float residual;  // The largest of the units'.
};

// The functions below are called by all members of a Team together. It has `kSize`, `lane()`, and
// `Sum(x)` over its members.

// What scales a vector to length 1 under the cosine metric, and 1 under any other.
template <class Team>
SOM_ANYWHERE double Shrink(const Team& team, const Space& space, const float* values) {
  if (!space.cosine) return 1;
  double sum = 0;
  for (int j = team.lane(); j < space.features; j += Team::kSize) {
    const double value = values[j];
    sum += value * value * (space.mask ? space.mask[j] : 1);
  }
  sum = team.Sum(sum);
  return sum == 0 ? 0 : 1 / sqrt(sum);
}

// One group's coordinates.
struct Frame {
  SOM_ANYWHERE Frame(const Space& space, int group)
      : features(space.features),
        used(space.gaps ? 2 * features : features),
        root_mask(space.root_mask),
        center(space.centers + static_cast<int64_t>(group) * features),
        scale(space.scales[group]) {}

  SOM_ANYWHERE double Stretch(int j) const { return root_mask ? root_mask[j] * scale : scale; }

  int features;
  int used;  // The values of a packed vector before its zeros.
  const double* root_mask;
  const double* center;
  double scale;
};

// The vector a.
struct RowVector {
  SOM_ANYWHERE double operator[](int j) const {
    if (j >= frame.used) return 0;
    if (j >= frame.features) return std::isnan(row[j - frame.features]) ? kGapWeight / 2 : 0;
    const float value = row[j];
    if (std::isnan(value) && frame.used > frame.features) return 0;
    return (value * shrink - frame.center[j]) * frame.Stretch(j);
  }

  Frame frame;
  const float* row;
  double shrink;
};

// The vector b, and the bias.
struct UnitVector {
  struct Column {
    double step;    // Of b.
    double offset;  // Of p - c.
    double bias;
  };

  SOM_ANYWHERE Column At(int j) const {
    const double stretch = frame.Stretch(j);
    const double from = reference[j] * reference_shrink;
    const double step = (unit[j] * shrink - from) * stretch;
    const double offset = (from - frame.center[j]) * stretch;
    // The cosine score is -2 row.unit, which also holds for a unit that is all zeros.
    return {step, offset, step * (cosine ? -2 * frame.center[j] * stretch : step + 2 * offset)};
  }

  SOM_ANYWHERE double operator[](int j) const {
    if (j >= frame.used) return 0;
    return j < frame.features ? At(j).step : At(j - frame.features).bias / kGapWeight;
  }

  Frame frame;
  bool cosine;
  const float* unit;
  double shrink;
  const float* reference;
  double reference_shrink;
};

SOM_ANYWHERE float LengthAbove(double squared) {
  const auto length = static_cast<float>(sqrt(squared) * (1 + 0x1p-22));
  return length < kShortest ? kShortest : length;
}

template <class Team>
SOM_ANYWHERE float MeasureRow(const Team& team, const RowVector& a) {
  double squared = 0;
  int known = 0;
  for (int j = team.lane(); j < a.frame.used; j += Team::kSize) {
    squared += a[j] * a[j];
    known += j < a.frame.features && !std::isnan(a.row[j]);
  }
  const float length = LengthAbove(team.Sum(squared));
  return team.Sum(known) > 0 && length <= kLongestRow ? length : INFINITY;
}

struct MeasuredUnit {
  UnitTerms terms;
  float offset;  // For GroupTerms.
};

template <class Team>
SOM_ANYWHERE MeasuredUnit MeasureUnit(const Team& team, const UnitVector& b) {
  const double gap_weight = b.frame.used > b.frame.features ? 1 / (kGapWeight * kGapWeight) : 0;
  double squared = 0;
  double squared_offset = 0;
  double bias = 0;
  for (int j = team.lane(); j < b.frame.features; j += Team::kSize) {
    const UnitVector::Column column = b.At(j);
    squared += column.step * column.step + column.bias * gap_weight * column.bias;
    squared_offset += column.offset * column.offset;
    bias += column.bias;
  }
  squared = team.Sum(squared);
  squared_offset = team.Sum(squared_offset);
  bias = team.Sum(bias);
  // Cosine distances are rounded at the scale of a whole vector, however close p is to c.
  const float offset = LengthAbove(b.cosine ? 4 * b.frame.scale * b.frame.scale : squared_offset);
  const float length = LengthAbove(squared);
  if (bias - 4 * kLongestRow * sqrt(squared) >= kRemoteBias) return {{0, kRemoteBias}, offset};
  if (!(length <= kLongestUnit && fabs(bias) <= kLargestBias)) return {{0, kRemoteBias}, INFINITY};
  return {{-2 * length, static_cast<float>(bias)}, offset};
}

// Writes vector / length in half precision, and returns at least the length of the rounding error.
// A length of 0 or infinity gives zeros.
template <class Team, class Vector>
SOM_ANYWHERE float Pack(const Team& team, const Vector& vector, float length, int depth,
                        __half2* packed) {
  const bool usable = 0 < length && length < INFINITY;
  const double shrink = usable ? 1.0 / length : 0;
  float squared = 0;
  for (int j = 2 * team.lane(); j < depth; j += 2 * Team::kSize) {
    const auto low = static_cast<float>(usable ? vector[j] * shrink : 0);
    const auto high = static_cast<float>(usable ? vector[j + 1] * shrink : 0);
    const __half2 pair = __floats2half2_rn(low, high);
    const float low_error = low - __low2float(pair);
    const float high_error = high - __high2float(pair);
    squared += low_error * low_error + high_error * high_error;
    packed[j / 2] = pair;
  }
  return sqrtf(team.Sum(squared) * (1 + static_cast<float>(depth) * 0x1p-22F)) + 0x1p-23F;
}

// Covers rounding in float64, here and in the exact distance, and underflow in float32.
SOM_ANYWHERE float Slack(int features, float length, float offset) {
  const float reach = length + offset;
  return static_cast<float>(features + 64) * 0x1p-48F * reach * reach + 0x1p-100F;
}

// Bounds one row's scores.
struct RowBound {
  RowBound() = default;
  SOM_ANYWHERE RowBound(RowTerms row, GroupTerms group, int depth) : length(row.length) {
    // A tensor core truncates as it adds 16 products, by less than 2^-19 in all. One more such
    // share covers the rounding in Lower and Upper.
    const float adding = static_cast<float>(depth + 16) * 0x1p-23F;
    error = length * (1.01F * (row.residual + group.residual) + adding);
  }

  // `product` is that of the two packed vectors.
  SOM_ANYWHERE float Lower(float product, UnitTerms unit) const {
    return fmaf(fmaf(product, length, error), unit.slope, unit.bias);
  }

  SOM_ANYWHERE float Upper(float lower, UnitTerms unit) const {
    return fmaf(-2 * error, unit.slope, lower);
  }

  float length;
  float error;
};

// A unit whose Lower is above this is strictly farther than one with this Upper. kHighestCutoff
// says that nothing can be ruled out.
SOM_ANYWHERE float Cutoff(float upper, float slack) {
  return fminf(upper + 0x1p-19F * fabsf(upper) + slack, kHighestCutoff);
}

// Sorts lengths from 1/4 to 4 into 16 levels an octave. The ends take all that lies beyond.
SOM_ANYWHERE int LevelOf(float length) {
  if (length >= 4) return kLevels - 1;
  if (!(length > 0.25F)) return 0;
  constexpr int32_t kQuarter = 0x3E800000;
  int32_t bits = 0;
  memcpy(&bits, &length, sizeof(bits));
  return (bits - kQuarter) >> 19;
}

// A row of a lower level than this is too near the centre for the unit to beat the reference.
SOM_ANYWHERE int LevelOf(int features, MeasuredUnit unit) {
  if (unit.terms.slope == 0) return kLevels - 1;
  const float margin = unit.terms.bias * (1 - 0x1p-20F) - Slack(features, 4, unit.offset);
  return LevelOf(margin / -unit.terms.slope);
}

}  // namespace som::cuda
