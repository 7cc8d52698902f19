#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/map/grid.h"
#include "core/map/neighborhood.h"

namespace som {

// A pull of e^-18 or less moves a unit by less than the float32 rounding of its distance from the
// row. Row-by-row training counts it as 0.
inline constexpr double kFaintExponent = 18;

// Neighborhood::At for all units at once, in float32. It holds no units x units matrix.
class GridPulls {
 public:
  GridPulls(const Grid& grid, const Neighborhood& neighborhood);

  // Sets each unit's pull to rate * At(its distance from the winner), and the padding to 0.
  // `pulls` is laid out as in a LiveCodebook.
  void Set(int32_t winner, double radius, double rate, std::span<float> pulls);

 private:
  Neighborhood neighborhood_;
  // The squared distance for each offset between two cells, and on hexa for each parity of the
  // winner's row. Unit u is at table_[origins_[winner] + places_[u / line_] + u % line_].
  std::vector<float> table_;
  std::vector<int64_t> origins_;
  std::vector<int64_t> places_;
  int64_t line_;
  Buffer<float> squares_;  // Each unit's, from the winner.
};

}  // namespace som
