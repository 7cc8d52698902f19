#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/plot/canvas.h"
#include "core/plot/scale.h"

namespace som::plot {

struct Axis {
  std::string name;
  Scale scale;
  double length = 1;      // Beside the other axes.
  bool reversed = false;  // It runs against the usual direction, as a map's rows do.
};

using Coordinates = std::array<double, 3>;

// What two axes do about the shape of their box. Three always keep their lengths' ratio.
enum class Proportions {
  kAny,      // They fill it.
  kLengths,  // They keep their lengths' ratio.
  kValues,   // They fill it, and where that wastes little, widen a range so that a circle is round.
};

// Two axes, or three that are seen from `view` without perspective.
class Axes {
 public:
  Axes(std::vector<Axis> axes, const Box& box, View view = {},
       Proportions proportions = Proportions::kAny);

  // All that is behind the data: rules, ticks and names.
  void Draw(Canvas& canvas) const;
  Point Place(const Coordinates& values) const { return PlaceShares(SharesOf(values)); }
  // Larger is nearer to the eye.
  double Nearness(const Coordinates& values) const { return NearnessOfShares(SharesOf(values)); }

 private:
  // Shares run from 0 to 1 along each axis.
  Coordinates SharesOf(const Coordinates& values) const;
  Point PlaceShares(const Coordinates& shares) const;
  double NearnessOfShares(const Coordinates& shares) const;
  std::vector<Tick> TicksAlong(size_t axis) const;
  void FitInto(const Box& box, bool to_scale);
  void EvenOutScales();
  // Along the edge that starts at `corner`, on the side that faces `outward`.
  void DrawScale(Canvas& canvas, size_t axis, Coordinates corner, Point outward) const;
  void DrawFlat(Canvas& canvas) const;
  void DrawSolid(Canvas& canvas) const;

  std::vector<Axis> axes_;
  Point origin_;
  std::array<Point, 3> along_{};  // Each axis, from end to end.
  Coordinates toward_eye_{};
};

}  // namespace som::plot
