#include "core/search/encode.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "core/math/gemm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/search/encode.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "core/math/simd-inl.h"
#include "core/search/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace som::HWY_NAMESPACE {
namespace {

int32_t PlaceLinearly(const Frame::Constants& constants, std::span<const float> vector, float gap,
                      std::span<float> placed) {
  const FloatTag tag;
  const int64_t lanes = hn::Lanes(tag);
  int32_t gaps = 0;
  for (int64_t j = 0; j < std::ssize(placed); j += lanes) {
    const int64_t left = std::ssize(vector) - j;
    const auto value = left > 0 ? LoadFirst(tag, &vector[j], left) : hn::Zero(tag);
    const auto missing = hn::IsNaN(value);
    const auto moved =
        (value - hn::Load(tag, &constants.center[j])) * hn::Load(tag, &constants.scales[j]);
    hn::Store(hn::IfThenElse(missing, hn::Set(tag, gap), moved), tag, &placed[j]);
    gaps += hn::CountTrue(tag, missing);
  }
  return gaps;
}

// In float64, so that nearly parallel vectors keep their differences.
int32_t PlaceOnSphere(const Frame::Constants& constants, std::span<const float> vector,
                      std::span<float> placed) {
  const hn::CappedTag<double, 8> tag;
  const hn::Rebind<float, decltype(tag)> narrow;
  const auto scaled = [&](int64_t j) HWY_ATTR {
    return hn::PromoteTo(tag, LoadFirst(narrow, &vector[j], std::ssize(vector) - j)) *
           hn::LoadU(tag, &constants.exact_scales[j]);
  };
  int32_t gaps = 0;
  auto squares = hn::Zero(tag);
  for (int64_t j = 0; j < std::ssize(vector); j += hn::Lanes(tag)) {
    const auto value = scaled(j);
    squares += hn::IfThenZeroElse(hn::IsNaN(value), value * value);
    gaps += hn::CountTrue(tag, hn::IsNaN(value));
  }
  const double length = std::sqrt(hn::GetLane(hn::SumOfLanes(tag, squares)));
  const auto inverse = hn::Set(tag, length > 0 ? 1 / length : 0);
  std::ranges::fill(placed.last(16), 0.0F);
  for (int64_t j = 0; j < std::ssize(vector); j += hn::Lanes(tag)) {
    const auto value =
        scaled(j) * inverse - hn::PromoteTo(tag, hn::LoadU(narrow, &constants.center[j]));
    hn::StoreU(hn::DemoteTo(narrow, hn::IfThenZeroElse(hn::IsNaN(value), value)), narrow,
               &placed[j]);
  }
  return length > 0 || gaps == std::ssize(vector) ? gaps : kUnbounded;
}

// Stores whole vectors, and so may run past the words.
void WriteWords(const Frame& frame, const float* values, float scale, float* words) {
  const FloatTag tag;
  if (frame.method().precision == Precision::kFloat32) {
    for (int64_t j = 0; j < frame.words(); j += kLanes)
      hn::StoreU(hn::Load(tag, values + j), tag, words + j);
    return;
  }
  const hn::Rebind<int16_t, FloatTag> narrow;
  const Floats inverse = Splat(1 / scale);
  for (int64_t j = 0; j < 2 * frame.words(); j += kLanes) {
    HWY_ALIGN int16_t whole[kLanes];
    hn::Store(hn::DemoteTo(narrow, hn::NearestInt(hn::Load(tag, values + j) * inverse)), narrow,
              whole);
    std::memcpy(reinterpret_cast<char*>(words) + j * sizeof(int16_t), whole, sizeof(whole));
  }
}

}  // namespace

void Place(Metric metric, const Frame::Constants& constants, MatrixView vectors,
           MatrixSpan<float> placed, int32_t* gap_counts) {
  const float gap = metric == Metric::kEuclidean ? 0 : NAN;
  const int64_t ahead = CeilDiv(1024, vectors.cols());
  for (int64_t i = 0; i < vectors.rows(); ++i) {
    if (i + ahead < vectors.rows())
      PrefetchBytes(&vectors(i + ahead, 0), vectors.row(i).size_bytes());
    gap_counts[i] = metric == Metric::kCosine
                        ? PlaceOnSphere(constants, vectors.row(i), placed.row(i))
                        : PlaceLinearly(constants, vectors.row(i), gap, placed.row(i));
  }
}

void ListGaps(std::span<const float> vector, int32_t* columns) {
  const FloatTag tag;
  for (int64_t j = 0; j < std::ssize(vector); j += hn::Lanes(tag)) {
    const LaneMask missing = hn::IsNaN(LoadFirst(tag, &vector[j], std::ssize(vector) - j));
    for (unsigned bits = MaskBits(missing); bits != 0; bits &= bits - 1) {
      *columns++ = j + std::countr_zero(bits);
    }
  }
}

void Encode(const Frame& frame, const Frame::Constants& constants, MatrixView placed,
            MatrixSpan<float> records, int32_t* gap_counts) {
  const bool squared = frame.squared();
  const Metric metric = frame.measure().metric;
  const Matrix& axes = constants.axes;
  Matrix components(axes.cols() > 0 ? placed.rows() : 0, axes.cols());
  if (axes.cols() > 0) {
    MultiplyAdd({placed.rows(), axes.rows(), axes.cols()}, {placed.data(), placed.cols(), 1},
                {axes.data(), axes.cols()}, {components.data(), axes.cols()});
  }
  const MatrixView values = axes.cols() > 0 ? components.view() : placed;
  const bool quantize = frame.method().precision == Precision::kInt16;

  for (int64_t i = 0; i < placed.rows(); ++i) {
    const std::span<float> record = records.row(i);
    const float measured = Length(metric, placed.row(i));
    const float length = measured + kTinyLength;
    if (!(length < (squared ? kLongest * kLongest : kLongest))) {
      std::ranges::fill(record, 0.0F);
      gap_counts[i] = kUnbounded;
      continue;
    }
    float encoded_length = length;
    if (axes.cols() > 0) {
      // The last component is no shorter than all that the axes leave out.
      const float kept = Length(metric, components.row(i));
      const float rest = std::max(0.0F, length - kept) + constants.rest_error * length;
      components.row(i).back() = std::sqrt(rest);
      encoded_length = kept + rest;
    }
    const float scale = quantize ? std::sqrt(encoded_length) * (1 / kQuantizedLength) : 1;
    WriteWords(frame, &values(i, 0), scale, record.data());
    record[frame.words()] = scale;
    record[frame.words() + 1] =
        (squared ? measured : 0) - (constants.relative_error * length + constants.absolute_error);
  }
}

}  // namespace som::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace som {

HWY_EXPORT(Place);
HWY_EXPORT(ListGaps);
HWY_EXPORT(Encode);

void FindGaps(std::span<const float> vector, int32_t* columns) {
  HWY_DYNAMIC_DISPATCH(ListGaps)(vector, columns);
}

void PlaceVectors(Metric metric, const Frame::Constants& constants, MatrixView vectors,
                  MatrixSpan<float> placed, int32_t* gap_counts) {
  HWY_DYNAMIC_DISPATCH(Place)(metric, constants, vectors, placed, gap_counts);
}

void EncodeVectors(const Frame& frame, const Frame::Constants& constants, MatrixView placed,
                   MatrixSpan<float> records, int32_t* gap_counts) {
  HWY_DYNAMIC_DISPATCH(Encode)(frame, constants, placed, records, gap_counts);
}

}  // namespace som
#endif
