#include "core/train/cpu_engine.h"

#include <algorithm>
#include <vector>

#include "core/base/parallel.h"
#include "core/search/winner_tracker.h"

namespace som {
namespace {

// Each thread keeps the sums of the moves that it has made in all passes, so a row that stays with
// its winner costs nothing.
class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(const EngineInput& input)
      : input_(input),
        tracker_(input.samples.rows, input.measure, input.passes),
        thread_sums_(ThreadCount()) {}

  Device device() const override { return Device::kCpu; }

  absl::Status SumByWinner(MatrixView codebook, MatrixSpan<int64_t> sums,
                           std::span<const int64_t> probes, std::span<int32_t> winners,
                           const std::stop_token& stop) override {
    const auto apply = [&](std::span<const Move> moves) { Apply(moves); };
    SOM_RETURN_IF_ERROR(tracker_.Update(codebook, apply, stop));
    ParallelFor(std::ssize(sums.values()), 1 << 13, [&](int64_t begin, int64_t end) {
      int64_t* total = sums.data();
      std::fill(total + begin, total + end, 0);
      for (const UnitSums& part : thread_sums_) {
        if (part.rows() == 0) continue;
#pragma omp simd
        for (int64_t i = begin; i < end; ++i) {
          total[i] = static_cast<uint64_t>(total[i]) + static_cast<uint64_t>(part.data()[i]);
        }
      }
    });
    for (size_t p = 0; p < probes.size(); ++p) winners[p] = tracker_.winners()[probes[p]];
    return absl::OkStatus();
  }

  absl::StatusOr<Matches> FindNearest(MatrixView codebook, int k,
                                      const std::stop_token& stop) override {
    return tracker_.FindNearest(codebook, k, stop);
  }

 private:
  void Apply(std::span<const Move> moves) {
    UnitSums& sums = thread_sums_[ThreadIndex()];
    if (sums.rows() == 0) sums = UnitSums(input_.units, input_.format.width());
    MoveRows(input_.format, input_.samples.weights, moves, sums);
  }

  EngineInput input_;
  WinnerTracker tracker_;
  std::vector<UnitSums> thread_sums_;  // One thread's may wrap around; their total cannot.
};

}  // namespace

std::unique_ptr<Engine> MakeCpuEngine(const EngineInput& input) {
  return std::make_unique<CpuEngine>(input);
}

}  // namespace som
