#pragma once

#include <stop_token>

#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/search/device.h"
#include "core/search/match.h"
#include "core/search/measure.h"

// The GPU, for code that knows nothing of CUDA. Defined only if kBuiltWithCuda.
namespace som::cuda {

inline constexpr bool kBuiltWithCuda = SOM_WITH_CUDA;

// The first GPU that CUDA shows, or why it cannot be used.
absl::StatusOr<Gpu> AskDriver();

// As Searcher::FindNearest, and with the same bytes.
absl::StatusOr<Matches> FindNearest(MatrixView codebook, const Measure& measure, MatrixView rows,
                                    int k, const std::stop_token& stop = {});

}  // namespace som::cuda
