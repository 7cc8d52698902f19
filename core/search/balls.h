#pragma once

#include <cstdint>
#include <span>

#include "core/base/matrix.h"
#include "core/search/measure.h"

// The geometry of groups of placed vectors, whose rows are padded.
namespace som {

// Writes a centre for the vectors, and returns a distance from it that none of them exceeds.
float EncloseInBall(Metric metric, MatrixView vectors, std::span<float> center);

// A distance that none of the vectors has moved further than.
float LongestMove(Metric metric, MatrixView before, MatrixView after);

// Reorders `members`, which are rows of `vectors`, so that the first `count` lie to one side.
void SplitInTwo(MatrixView vectors, std::span<int32_t> members, int64_t count);

}  // namespace som
