#pragma once

#include <cstdint>

#include "core/base/matrix.h"
#include "core/map/grid.h"
#include "core/math/column_summary.h"
#include "core/math/eigenpairs.h"

namespace som {

// Lays the units out evenly, one standard deviation each way along the principal axes: the first
// down the rows, the next across the columns, the third through the layers. A side of 1 takes no
// axis. Data of one column is spanned from its least to its greatest value.
Matrix LinearCodebook(const Grid& grid, const ColumnSummary& summary, const Eigenpairs& axes);

// Each value uniform within its column's range.
Matrix RandomCodebook(int64_t units, const ColumnSummary& summary, uint64_t seed);

}  // namespace som
