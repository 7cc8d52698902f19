#pragma once

#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/search/tree_search.h"

// What a single search and the searches of a training have in common.
namespace som {

// How many rows to encode, sort and search together.
int64_t ChunkRows(const Frame& frame);

// Searches a chunk in parallel, so the sink is called from several threads. `earlier_winners` has
// each row's unit in a similar codebook, or is empty; the sink may change a row's entry.
void SearchChunk(const TileTree& tree, const Query& query, std::span<const int32_t> earlier_winners,
                 MatchSink sink, const std::stop_token& stop);

// The sink that writes a chunk's matches to their rows of `out`.
void StoreMatches(std::span<const Pick> picks, MatrixSpan<const Match> found,
                  MatrixSpan<Match> out);

// The methods that can suit a search of this shape. The last one is the cheapest to prepare.
std::vector<Method> MethodsFor(Metric metric, int64_t units, int64_t features);

// Tries methods on a few of the rows and returns the index of the one that will take the least
// work, when the rows are encoded once and searched `passes` times. Calls tree_for(index) only for
// methods whose preparation can pay.
size_t ChooseMethod(std::span<const Method> methods, MatrixView rows, int64_t units, int k,
                    int64_t passes, absl::FunctionRef<const TileTree&(size_t)> tree_for);

}  // namespace som
