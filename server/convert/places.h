#pragma once

#include <cstdint>

#include "core/map/grid.h"

namespace som::server {

// Adds a unit's place to a message's lists `row`, `col` and, on a grid with layers, `layer`.
// Without a unit, each gets -1.
template <typename Message>
void AddPlace(const Grid& grid, int32_t unit, Message& message) {
  const Cell cell = unit < 0 ? Cell{-1, -1, -1} : grid.CellOf(unit);
  message.add_row(cell.row);
  message.add_col(cell.col);
  if (grid.layers() > 1) message.add_layer(cell.layer);
}

}  // namespace som::server
