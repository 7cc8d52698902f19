#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/enum_names.h"
#include "core/plot/color.h"
#include "core/plot/geometry.h"

// Cells and markers, of which a panel may have hundreds of thousands.
namespace som::plot {

// A hexagon stands on a corner.
enum class Outline { kHexagon, kSquare, kDisc };
constexpr EnumNames<3> NamesOf(Outline) { return {"hexagon", "square", "disc"}; }

struct Spot {
  Point at;
  double width = 0;
  Color color;
};

// The corners of a spot, clockwise. A disc has enough of them to look round.
std::vector<Point> Corners(Outline outline, Point center, double width);

struct Pixels {
  int64_t left = 0;  // Within the whole picture.
  int64_t top = 0;
  int64_t width = 0;
  int64_t height = 0;
  std::vector<uint32_t> argb;  // Premultiplied, row after row.
};

// Opaque spots, later ones on top, at `density` pixels a point. Much faster than filling them one
// by one, and it leaves no hairline between cells that touch.
Pixels Rasterize(Outline outline, std::span<const Spot> spots, double density);

}  // namespace som::plot
