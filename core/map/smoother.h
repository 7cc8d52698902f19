#pragma once

#include <cstdint>
#include <stop_token>

#include "core/base/matrix.h"
#include "core/map/grid.h"
#include "core/map/neighborhood.h"

namespace som {

// Spreads per-unit values over the grid: row i becomes the sum over units j of h(i, j) * row j.
// It holds no units x units matrix, and gives the same bits at any thread count.
class Smoother {
 public:
  Smoother(const Grid& grid, const Neighborhood& neighborhood, int64_t width);

  // Units x at least `width`: fill the first `width` columns, call Smooth, and ask for them again.
  MatrixSpan<double> values() { return values_; }

  // Leaves the values meaningless if it is stopped.
  void Smooth(double radius, const std::stop_token& stop = {});

 private:
  void SmoothByAxis(double radius);
  void SmoothByRow(double radius, const std::stop_token& stop);

  Grid grid_;
  Neighborhood neighborhood_;
  MatrixOf<double> values_;
  MatrixOf<double> scratch_;
  MatrixOf<double> other_parity_;
};

}  // namespace som
