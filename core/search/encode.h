#pragma once

#include "core/base/matrix.h"
#include "core/search/frame.h"

// The kernels behind Frame.
namespace som {

// The length, in int16 steps, that a vector is scaled to. No value or product can overflow.
inline constexpr float kQuantizedLength = 32'000;
// Longer vectors are unbounded. Scores stay far below the largest float32.
inline constexpr float kLongest = 1e15F;
// Added to every length, so that what underflows is within the relative error.
inline constexpr float kTinyLength = 1e-28F;

// Fills `placed` and `gap_counts`.
void PlaceVectors(Metric metric, const Frame::Constants& constants, MatrixView vectors,
                  MatrixSpan<float> placed, int32_t* gap_counts);

// Writes the columns in which `vector` is NaN.
void FindGaps(std::span<const float> vector, int32_t* columns);

// Fills `records`, which has its spare rows, and marks unbounded vectors in `gap_counts`.
void EncodeVectors(const Frame& frame, const Frame::Constants& constants, MatrixView placed,
                   MatrixSpan<float> records, int32_t* gap_counts);

}  // namespace som
