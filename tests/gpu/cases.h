#pragma once

#include <string>
#include <vector>

#include "core/base/matrix.h"
#include "core/search/measure.h"

namespace som::testing {

struct SearchCase {
  std::string name;
  Matrix rows;
  Matrix codebook;
  Measure measure;
};

// The hard inputs, and more that strain half precision: under both metrics, masked and not.
std::vector<SearchCase> GpuCases(int64_t rows, int64_t features, int64_t units);

// Units along a path through some of the rows, so that neighbours are nearly tied.
Matrix DenseCodebook(MatrixView rows, int64_t units);

}  // namespace som::testing
