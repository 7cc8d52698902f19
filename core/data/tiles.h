#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "core/base/matrix.h"
#include "core/base/parallel.h"

// Work on some columns of a table, cut both ways, so that tall and wide tables both give many
// tiles, and a tile's per-column state stays in the first-level cache.
namespace som {

inline constexpr int64_t kTileRows = 2048;
inline constexpr int64_t kTileCols = 512;

struct ColumnTile {
  int64_t begin_row;
  int64_t end_row;
  int64_t first_col;
  std::span<const int64_t> slots;
};

inline void ForEachTile(int64_t rows, std::span<const int64_t> slots,
                        absl::FunctionRef<void(const ColumnTile&)> body) {
  const int64_t strips = CeilDiv(slots.size(), kTileCols);
  ParallelFor(CeilDiv(rows, kTileRows) * strips, 1, [&](int64_t index, int64_t /*end*/) {
    const int64_t row = index / strips * kTileRows;
    const int64_t col = index % strips * kTileCols;
    body({row, std::min(rows, row + kTileRows), col,
          slots.subspan(col, std::min(kTileCols, std::ssize(slots) - col))});
  });
}

// Calls body(row, values) with the tile's part of each row side by side in memory.
template <typename T, typename Body>
void ForEachRow(MatrixSpan<const T> numbers, const ColumnTile& tile, Body body) {
  const auto is_gap = [](int64_t slot, int64_t next) { return next != slot + 1; };
  const bool scattered = std::ranges::adjacent_find(tile.slots, is_gap) != tile.slots.end();
  std::array<T, kTileCols> gathered;
  for (int64_t row = tile.begin_row; row < tile.end_row; ++row) {
    if (scattered) {
      for (size_t j = 0; j < tile.slots.size(); ++j) gathered[j] = numbers(row, tile.slots[j]);
    }
    body(row, scattered ? gathered.data() : &numbers(row, tile.slots[0]));
  }
}

// Calls body(j, first_row, values) on runs that cover each column j of the tile, in order of rows.
// The runs are short, so that the rows stay in the cache from one column to the next.
template <typename T, typename Body>
void ForEachColumnRun(MatrixSpan<const T> numbers, const ColumnTile& tile, Body body) {
  std::array<double, 128> run;
  for (int64_t first = tile.begin_row; first < tile.end_row; first += std::ssize(run)) {
    const int64_t count = std::min(std::ssize(run), tile.end_row - first);
    for (int64_t j = 0; j < std::ssize(tile.slots); ++j) {
      for (int64_t i = 0; i < count; ++i) run[i] = numbers(first + i, tile.slots[j]);
      body(j, first, std::span(run).first(count));
    }
  }
}

}  // namespace som
