#include "core/train/cpu_engine.h"

#include "core/search/searcher.h"

namespace som {
namespace {

class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(const EngineInput& input) : input_(input) {}

  Device device() const override { return Device::kCpu; }

  absl::Status SumByWinner(MatrixView codebook, MatrixSpan<int64_t> sums,
                           std::span<const int64_t> probes, std::span<int32_t> winners,
                           const std::stop_token& stop) override {
    SOM_ASSIGN_OR_RETURN(const Matches matches, FindNearest(codebook, 1, stop));
    std::ranges::fill(sums.values(), 0);
    const Samples& samples = input_.samples;
    for (int64_t i = 0; i < matches.rows(); ++i) {
      if (matches(i, 0).unit == kNoUnit) continue;
      MoveRow(input_.format, &samples.rows(i, 0), samples.weights.empty() ? 1 : samples.weights[i],
              nullptr, &sums(matches(i, 0).unit, 0));
    }
    for (size_t p = 0; p < probes.size(); ++p) winners[p] = matches(probes[p], 0).unit;
    return absl::OkStatus();
  }

  absl::StatusOr<Matches> FindNearest(MatrixView codebook, int k,
                                      const std::stop_token& stop) override {
    return Searcher(codebook, input_.measure).FindNearest(input_.samples.rows, k, stop);
  }

 private:
  EngineInput input_;
};

}  // namespace

std::unique_ptr<Engine> MakeCpuEngine(const EngineInput& input) {
  return std::make_unique<CpuEngine>(input);
}

}  // namespace som
