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

// A row to search, and the tile to try first. Any tile gives the same result; a near one, sooner.
struct Pick {
  int32_t row;
  int32_t tile;
};

inline constexpr int64_t kMostPicksForSink = 96;

// Gets some of the picks and their matches, k a row, while those rows are still in the cache.
using MatchSink = absl::FunctionRef<void(std::span<const Pick>, MatrixSpan<const Match>)>;

// Searches on the calling thread. Picks that follow each other share their work, so it pays to sort
// them by tile. Returns the work done, in vector operations.
int64_t SearchTree(const TileTree& tree, const Query& query, std::span<const Pick> picks,
                   MatchSink sink);

// Sets each pick's tile to the one whose centre is nearest. Needs a tree of two levels or more.
void GuessTiles(const TileTree& tree, const Query& query, std::span<Pick> picks);

}  // namespace som
