#include "core/search/device.h"

#include "core/base/parallel.h"
#include "core/search/cuda/gpu.h"
#include "core/search/cuda/limits.h"

namespace som {
namespace {

absl::Status CheckGpuDoes(const Workload& workload) {
  if (workload.metric != Metric::kEuclidean && workload.metric != Metric::kCosine) {
    return Invalid("the GPU does not do the %s metric; use --device cpu or auto",
                   NameOf(workload.metric));
  }
  if (workload.k > cuda::kMostMatches) {
    return Invalid("the GPU gives at most the %d best units, not %d; use --device cpu or auto",
                   cuda::kMostMatches, workload.k);
  }
  return absl::OkStatus();
}

// Whether the CPU would take longer than the GPU needs to start, which is a few tenths of a second.
bool GainsFromGpu(const Workload& workload) {
  constexpr double kProductsPerThread = 5e10;
  constexpr int64_t kOverheadInFeatures = 16;
  const double products = static_cast<double>(workload.rows) * workload.passes * workload.units *
                          (workload.features + kOverheadInFeatures);
  return workload.k <= cuda::kMostFiltered && products >= kProductsPerThread * ThreadCount();
}

}  // namespace

absl::StatusOr<Gpu> FindGpu() {
  if constexpr (cuda::kBuiltWithCuda) {
    static const absl::StatusOr<Gpu> gpu = cuda::AskDriver();
    return gpu;
  }
  return absl::FailedPreconditionError("this build has no CUDA support");
}

absl::Status CheckDevice(Device device) {
  if (device != Device::kCuda || FindGpu().ok()) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrFormat(
      "there is no GPU to use: %s; use --device cpu or auto", FindGpu().status().message()));
}

absl::StatusOr<Device> ChooseDevice(Device asked, const Workload& workload) {
  if (asked == Device::kAuto) {
    const bool gpu = CheckGpuDoes(workload).ok() && GainsFromGpu(workload) && FindGpu().ok();
    return gpu ? Device::kCuda : Device::kCpu;
  }
  if (asked == Device::kCuda) SOM_RETURN_IF_ERROR(CheckGpuDoes(workload));
  SOM_RETURN_IF_ERROR(CheckDevice(asked));
  return asked;
}

bool FallsBackToCpu(Device asked, const absl::Status& on_gpu) {
  return asked == Device::kAuto && (absl::IsResourceExhausted(on_gpu) || absl::IsInternal(on_gpu));
}

}  // namespace som
