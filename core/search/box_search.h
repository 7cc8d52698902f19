#pragma once

#include <cstdint>
#include <stop_token>

#include "core/search/boxed_rows.h"
#include "core/search/tree_search.h"

// The search for rows with few columns. Of two units, the nearer one changes along a plane, so a
// unit drops out for a whole box of rows if that box lies on the far side of such a plane.
namespace som {

// Whether boxes can find the `k` nearest units of these rows, and are quicker than tiles.
bool BoxesSuit(const Measure& measure, MatrixView rows, int64_t units, int k);

// Gets some rows of the chunk, a copy of their values, and their matches.
using BoxSink =
    absl::FunctionRef<void(std::span<const int32_t>, MatrixView, MatrixSpan<const Match>)>;

// Searches in parallel, so the sink is called from several threads. Unless it reports matches, it
// updates the rows' winners. Needs k <= 2 and the Euclidean metric.
void SearchBoxes(MatrixView codebook, const Measure& measure, Query query, BoxedRows& rows,
                 BoxSink sink, const std::stop_token& stop);

}  // namespace som
