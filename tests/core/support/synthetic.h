#pragma once

#include <cstdint>
#include <functional>

#include "core/base/matrix.h"
#include "core/data/table.h"

namespace som::testing {

struct CloudSpec {
  int64_t rows = 0;
  int64_t cols = 0;
  uint64_t seed = 0;
  int clusters = 1;
  double separation = 3;  // The spread of the clusters' centres.
  double decay = 0;       // Column j has the standard deviation (j + 1)^-decay.
  double offset = 0;
  double missing = 0;  // The share of values that are NaN.
};

// Gaussian clusters.
Matrix Cloud(const CloudSpec& spec);

Table CloudTable(const CloudSpec& spec);

// Runs `body` once on each SIMD target that this processor has.
void ForEachSimdTarget(const std::function<void()>& body);

// Runs `body` on this many threads, even if the machine has fewer cores.
void WithThreads(int threads, const std::function<void()>& body);

}  // namespace som::testing
