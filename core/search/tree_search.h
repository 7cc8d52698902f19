#pragma once

#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/base/matrix.h"
#include "core/search/match.h"
#include "core/search/row_panels.h"
#include "core/search/tile_tree.h"

namespace som {

// What a search reports.
enum class Report {
  kMatches,     // Every row's k nearest units, with their distances.
  kWinners,     // Every row's nearest unit, without its distance.
  kNewWinners,  // The same, but a row may be left out if its slot held its winner already.
};

struct Query {
  Report report = Report::kMatches;
  int k = 1;
  // How far the units of each tile have moved since the last search of the same panels, padded to
  // whole tiles of tiles. With these, a search uses the panels' memory, if they have any.
  std::span<const float> tile_moves;
};

// Gets some rows of the chunk and their matches, while those rows are still in the cache.
using MatchSink = absl::FunctionRef<void(std::span<const int32_t>, MatrixSpan<const Match>)>;

// Positions [begin, end) of some panels. `begin` is a multiple of kPanel.
struct Positions {
  RowPanels& panels;
  int64_t begin;
  int64_t end;
};

// Searches on the calling thread, and leaves each position's slot at its winner. Returns the work
// done, in operations on a vector of rows.
int64_t SearchTree(const TileTree& tree, Query query, Positions positions, MatchSink sink);

// The bytes of memory that panels of this many rows take, and such memory with nothing in it.
int64_t MemoryBytes(const TileTree& tree, int64_t rows);
Matrix EmptyMemory(const TileTree& tree, int64_t rows);

// Moves each slot to a tile whose centre is near, by way of the nearest on each level. Needs a tree
// that prunes.
void GuessSlots(const TileTree& tree, Positions positions);

}  // namespace som
