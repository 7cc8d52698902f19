#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/matrix.h"

namespace som::testing {

struct HardInput {
  std::string name;
  Matrix rows;
  Matrix codebook;
};

// Inputs on which a search in low precision goes wrong, each with the same size.
std::vector<HardInput> HardInputs(int64_t rows, int64_t units, int64_t features, uint64_t seed = 0);

// Weights of very different sizes, some of them zero.
std::vector<double> HardMask(int64_t features);

}  // namespace som::testing
