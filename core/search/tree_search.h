#pragma once

#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/base/matrix.h"
#include "core/search/frame.h"
#include "core/search/match.h"
#include "core/search/tile_tree.h"

namespace som {

struct Query {
  MatrixView rows;
  const EncodedVectors& encoded;  // The rows, in the tree's frame.
  int k;
  bool distances;  // False: only the units are wanted.
};

// A row to search, and the slot to try first. Any slot gives the same result; a near one, sooner.
struct Pick {
  int32_t row;
  int32_t slot;
};

inline constexpr int64_t kMostPicksForSink = 96;

// Gets some of the picks and their matches, k a row, while those rows are still in the cache.
using MatchSink = absl::FunctionRef<void(std::span<const Pick>, MatrixSpan<const Match>)>;

// Searches on the calling thread. Picks that follow each other share their work, so it pays to sort
// them by slot. Returns the work done, in operations on a vector of rows.
int64_t SearchTree(const TileTree& tree, const Query& query, std::span<const Pick> picks,
                   MatchSink sink);

// Sets each pick's slot to the first one of the tile whose centre is nearest.
// Needs a tree of two levels or more.
void GuessTiles(const TileTree& tree, const Query& query, std::span<Pick> picks);

// Sets each pick's slot to one with a low score in or near its tile.
void GuessSlots(const TileTree& tree, const Query& query, std::span<Pick> picks);

}  // namespace som
