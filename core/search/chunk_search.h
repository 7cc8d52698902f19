#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/search/tree_search.h"

// What a single search and the searches of a training have in common.
namespace som {

// How many rows to encode, sort and search together.
int64_t ChunkRows(const Frame& frame);

// Finds good slots for rows whose winners are not known, and sorts by them.
void Arrange(const TileTree& tree, RowPanels& panels, const std::stop_token& stop);

// Searches in parallel, so the sink is called from several threads.
void SearchChunk(const TileTree& tree, Query query, RowPanels& panels, MatchSink sink,
                 const std::stop_token& stop);

// What a sink does to write a chunk's matches to their rows of `out`.
void StoreMatches(std::span<const int32_t> rows, MatrixSpan<const Match> found,
                  MatrixSpan<Match> out);

// The methods that can suit a search of this shape. The last one is the cheapest to prepare.
std::vector<Method> MethodsFor(Metric metric, int64_t units, int64_t features);

// A method is tried on this many rows.
inline constexpr int64_t kTrialRows = 32;

// The searches that a method is chosen for.
struct Searches {
  MatrixView rows;
  int64_t units;
  int k;
  int64_t passes = 1;
  std::optional<size_t> encoded;  // The method in which the rows are encoded already.
  int64_t further_rows = 0;       // Like these, and to be searched in other calls.
};

// Tries methods on a few of the rows and returns the index of the one that will take the least
// work. Calls tree_for(index) only for methods whose preparation can pay.
size_t ChooseMethod(std::span<const Method> methods, const Searches& planned,
                    absl::FunctionRef<const TileTree&(size_t)> tree_for);

}  // namespace som
