#include "core/search/cuda/gpu.h"

#include "core/search/cuda/row_search.h"

namespace som::cuda {

absl::StatusOr<Gpu> AskDriver() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return absl::FailedPreconditionError("no NVIDIA driver is installed");
  }
  cudaDeviceProp properties{};
  if (const cudaError_t error = cudaGetDeviceProperties(&properties, 0); error != cudaSuccess) {
    return absl::FailedPreconditionError(cudaGetErrorString(error));
  }
  if (properties.major < 8) {
    return absl::FailedPreconditionError(
        absl::StrFormat("the %s has compute capability %d.%d, and 8.0 is the least",
                        properties.name, properties.major, properties.minor));
  }
  return Gpu{properties.name, static_cast<int64_t>(properties.totalGlobalMem)};
}

absl::StatusOr<Matches> FindNearest(MatrixView codebook, const Measure& measure, MatrixView rows,
                                    int k, const std::stop_token& stop) {
  if (rows.rows() == 0) return Matches(0, k);
  const Samples samples{rows};
  SOM_ASSIGN_OR_RETURN(const std::unique_ptr<RowSearch> search,
                       RowSearch::Create(samples, measure, {.units = codebook.rows(), .k = k},
                                         [](DeviceMemory& /*memory*/) {}));
  return search->FindNearest(codebook, k, stop);
}

}  // namespace som::cuda
