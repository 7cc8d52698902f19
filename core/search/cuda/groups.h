#pragma once

#include <vector>

#include "core/base/matrix.h"
#include "core/search/measure.h"

namespace som::cuda {

// Rough clusters of the rows. They decide how sharp the filter is, and never a result.
struct Groups {
  Matrix centers;
  std::vector<double> scales;  // For each group, 1 / its typical radius.
};

// A few thousand of the rows, the same ones each time.
Matrix SampleRows(MatrixView rows);

// At least one group and at most `most`.
Groups FindGroups(MatrixView sample, const Measure& measure, int most);

}  // namespace som::cuda
