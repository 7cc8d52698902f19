#pragma once

#include <span>

#include "core/map/map.h"
#include "core/search/match.h"
#include "gtest/gtest.h"

// Slow, obvious float64 versions that judge the fast ones.
namespace som::testing {

double PlainDistance(const Measure& measure, std::span<const float> row,
                     std::span<const float> unit);

// Whether each row's matches are its nearest units in order, with their distances, and with the
// lowest of identical units first.
::testing::AssertionResult AreNearest(const Matches& matches, MatrixView codebook,
                                      const Measure& measure, MatrixView rows);

// One epoch of batch training, row by row and unit by unit.
MatrixOf<double> PlainBatchEpoch(const Map& map, MatrixView rows, std::span<const double> weights,
                                 double radius);

}  // namespace som::testing
