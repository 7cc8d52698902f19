#pragma once

#include <cstdint>

#include "core/search/cuda/kernels.h"

namespace som::cuda {

// UnitSums and their SumsFormat, in device memory.
struct DeviceSums {
  int features;
  int width;
  bool weight_per_feature;
  double weight_scale;
  double* value_scales;
  int64_t* sums;
};

// Moves each row whose winner is not its `last_winners` entry, and updates that. If `afresh`, the
// sums hold none of the slab's rows yet.
cudaError_t MoveRows(const DeviceSums& sums, const Slab& slab, bool afresh, cudaStream_t stream);

// Sets winners[i] for each probes[i] that is a row of this slab.
cudaError_t ReadWinners(const Slab& slab, const int64_t* probes, int count, int32_t* winners,
                        cudaStream_t stream);

}  // namespace som::cuda
