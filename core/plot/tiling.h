#pragma once

#include <cstdint>
#include <vector>

#include "core/map/map.h"
#include "core/plot/spots.h"

namespace som::plot {

// From a unit to one that shares a side with it.
struct Link {
  int32_t unit = 0;
  Point toward;  // One step. Across a seam it points off the map.
  bool seam = false;
};

// Where a tiling lies on a sheet.
struct Placement {
  Point origin;
  double pitch = 1;  // Points a step.

  Point operator()(Point place) const { return origin + place * pitch; }
};

// Where a map's units are drawn, with neighbours one step apart. Layers lie side by side, a long
// chain winds to and fro, and the units of neural gas are discs in rows, like beside like.
class Tiling {
 public:
  explicit Tiling(const Map& map);

  Outline outline() const { return outline_; }
  Size extent() const { return extent_; }
  bool is_chain() const { return form_ == Form::kChain; }
  Point Center(int32_t unit) const { return centers_[unit]; }
  const std::vector<Point>& centers() const { return centers_; }
  // Those within the unit's layer. Neural gas has none.
  std::vector<Link> LinksOf(int32_t unit) const;
  // The shortest way between two units, which may lead off the map and across a seam.
  Point Way(int32_t from, int32_t to) const;

  // The place of a cell of one layer's U-matrix. The cells are half a step wide.
  Point UMatrixCenter(int64_t row, int64_t col, int32_t layer) const;
  // The room for a layer's caption.
  Box AboveLayer(int32_t layer) const;

  // As large as fits, at the top left of `box`.
  Placement Fit(const Box& box) const;

 private:
  enum class Form { kGrid, kChain, kLoose };
  Point OnGrid(Cell cell) const;
  Point OnChain(int64_t index) const;

  Grid grid_;
  Form form_ = Form::kGrid;
  Outline outline_ = Outline::kSquare;
  int32_t across_ = 1;  // Layers in a row, or units in a row where there is no grid to follow.
  double gap_ = 0;      // Between layers, and above each.
  std::vector<Point> centers_;
  Size extent_;
};

}  // namespace som::plot
