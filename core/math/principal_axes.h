#pragma once

#include <stop_token>

#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/math/column_summary.h"
#include "core/math/eigenpairs.h"

namespace som {

// The first `count` (at most 8, and at most the columns) principal axes and their variances.
// An entry of the covariance is the mean over the rows that have both of its columns; past 1,024
// columns that number of rows is estimated from each column's own. Wide data never gets a
// columns x columns matrix. Past 2^21 values and 4,096 rows, that many evenly spaced rows stand for
// the rest. The same bits at any thread count.
absl::StatusOr<Eigenpairs> PrincipalAxes(MatrixView rows, const ColumnSummary& summary, int count,
                                         const std::stop_token& stop = {});

}  // namespace som
