#pragma once

#include <cstdint>
#include <span>
#include <vector>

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

// Distinct rows, drawn from the `candidates`, with the column's mean in each gap. If they run out,
// the other units are jittered copies.
Matrix SampledCodebook(int64_t units, MatrixView rows, std::vector<int64_t> candidates,
                       const ColumnSummary& summary, uint64_t seed);

// Each unit within 1% of the column's range of `center`. Without that jitter, batch training would
// give all rows to one unit, and the same mean to all units, for ever.
Matrix CodebookAround(std::span<const double> center, int64_t units, const ColumnSummary& summary,
                      uint64_t seed);

// Of each column's known values; 0 if it has none.
std::vector<double> ColumnMedians(MatrixView rows);

}  // namespace som
