#include "core/train/cuda_engine.h"

#include <utility>

#include "core/search/cuda/gpu.h"
#include "core/search/cuda/row_search.h"
#include "core/train/cuda_sums.h"

namespace som {
namespace {

class CudaEngine final : public Engine {
 public:
  explicit CudaEngine(const EngineInput& input) : input_(input) {}

  absl::Status Start() {
    const SumsFormat& format = input_.format;
    sums_ = {static_cast<int>(format.features()), static_cast<int>(format.width()),
             format.weight_per_feature, format.weight_scale};
    const auto take_sums = [&](cuda::DeviceMemory& memory) {
      memory.Take(sums_.value_scales, sums_.features);
      memory.Take(sums_.sums, input_.units * sums_.width);
    };
    SOM_ASSIGN_OR_RETURN(
        search_, cuda::RowSearch::Create(input_.samples, input_.measure,
                                         {input_.units, kMatches, /*training=*/true}, take_sums));
    return search_->courier().Upload(std::span(format.value_scales), sums_.value_scales,
                                     search_->stream());
  }

  Device device() const override { return Device::kCuda; }

  absl::Status SumByWinner(MatrixView codebook, MatrixSpan<int64_t> sums,
                           std::span<const int64_t> probes, std::span<int32_t> winners,
                           const std::stop_token& stop) override {
    SOM_RETURN_IF_ERROR(SendProbes(probes));
    const bool afresh = !std::exchange(sums_are_current_, false);
    if (afresh) {
      SOM_RETURN_IF_ERROR(cuda::Check(
          cudaMemsetAsync(sums_.sums, 0, sums.values().size_bytes(), search_->stream())));
    }
    const auto add_slab = [&](const cuda::Slab& slab, cudaStream_t stream) {
      SOM_RETURN_IF_ERROR(cuda::Check(cuda::MoveRows(sums_, slab, afresh, stream)));
      return cuda::Check(cuda::ReadWinners(slab, probes_, probes.size(), probe_winners_, stream));
    };
    SOM_RETURN_IF_ERROR(search_->FindWinners(codebook, add_slab, stop));
    sums_are_current_ = search_->resident();
    SOM_RETURN_IF_ERROR(search_->courier().Download(probe_winners_, winners, search_->stream()));
    return search_->courier().Download(sums_.sums, sums.values(), search_->stream());
  }

  absl::StatusOr<Matches> FindNearest(MatrixView codebook, int k,
                                      const std::stop_token& stop) override {
    if (k <= kMatches) return search_->FindNearest(codebook, k, stop);
    return cuda::FindNearest(codebook, input_.measure, input_.samples.rows, k, stop);
  }

 private:
  static constexpr int kMatches = 2;  // What quality needs.

  absl::Status SendProbes(std::span<const int64_t> probes) {
    if (probes.size() > probe_capacity_) {
      probe_memory_.Take(probes_, std::ssize(probes));
      probe_memory_.Take(probe_winners_, std::ssize(probes));
      SOM_RETURN_IF_ERROR(probe_memory_.status());
      probe_capacity_ = probes.size();
    }
    return search_->courier().Upload(probes, probes_, search_->stream());
  }

  EngineInput input_;
  std::unique_ptr<cuda::RowSearch> search_;
  cuda::DeviceSums sums_{};
  bool sums_are_current_ = false;  // They hold every row, under its `last_winners` entry.
  cuda::DeviceMemory probe_memory_;
  size_t probe_capacity_ = 0;
  int64_t* probes_ = nullptr;
  int32_t* probe_winners_ = nullptr;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> MakeCudaEngine(const EngineInput& input) {
  auto engine = std::make_unique<CudaEngine>(input);
  SOM_RETURN_IF_ERROR(engine->Start());
  return engine;
}

}  // namespace som
