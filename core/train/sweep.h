#pragma once

#include <cstdint>
#include <span>

#include "core/search/measure.h"

// The vector loops under LiveCodebook. A vector holds one feature of several units, so no sum
// crosses lanes and any number of features fills them.
namespace som {

// The units are padded to a multiple of kUnitGroup and stored in tiles of kTileUnits, the last of
// which may be narrower. A tile is a features x units matrix.
inline constexpr int64_t kUnitGroup = 16;
inline constexpr int64_t kTileUnits = 64;

// One pass over the units: each moves toward one row, and is then scored against the next.
struct Sweep {
  Metric metric;
  int64_t features;
  int64_t units;  // With the padding.
  float* tiles;

  // One a unit.
  const float* pulls;   // The share of the way to `toward` that it moves.
  const float* floors;  // 0, but infinite in the padding.
  // Rises with the distance: its square for euclidean. For cosine, where `next` must have unit
  // length, it is 1 more than the distance, or 0 where float32 cannot tell.
  float* scores;

  // One a feature.
  const float* toward;
  const float* next;
  // The rest is null if all rows are complete, there is no mask, and no pull is negative.
  const float* known;   // 1 where `toward` has a value, else 0.
  const float* scales;  // What a difference from `next` is multiplied by.
  const float* lowest;  // Units are held within these.
  const float* highest;
};

// Sweeps the tiles [begin, end).
void SweepTiles(const Sweep& sweep, int64_t begin, int64_t end, bool backwards);

// Copies a row with 0 in its gaps. `known` and `masked_scales` get 1 and `scales`, or 0 in the
// gaps. All but the row are aligned, and padded to a multiple of kUnitGroup.
void SplitGaps(std::span<const float> row, const float* scales, float* values, float* known,
               float* masked_scales);

// A score that at least `count` units do not exceed; the least of all if `count` is 1.
float ScoreBound(std::span<const float> scores, int64_t count);

// Writes score bits << 32 | unit for each score up to `limit`, and returns how many.
int64_t CollectScores(std::span<const float> scores, float limit, uint64_t* keys);

}  // namespace som
