#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>

#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/data/feature_space.h"
#include "core/search/device.h"
#include "core/search/match.h"
#include "core/search/measure.h"
#include "core/train/unit_sums.h"

namespace som {

// The part of batch training that touches the rows. All engines give the same bytes; they differ in
// where the rows are and what searches them. One engine serves one training, from one thread.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual Device device() const = 0;

  // Finds each row's winner and sums the rows by winner into `sums`, units x the format's width.
  // Also gives the winners of the rows `probes`. The number of units is the same in every call.
  virtual absl::Status SumByWinner(MatrixView codebook, MatrixSpan<int64_t> sums,
                                   std::span<const int64_t> probes, std::span<int32_t> winners,
                                   const std::stop_token& stop) = 0;

  virtual absl::StatusOr<Matches> FindNearest(MatrixView codebook, int k,
                                              const std::stop_token& stop) = 0;
};

// What an engine works on. It must outlive the engine.
struct EngineInput {
  const Samples& samples;
  const Measure& measure;
  const SumsFormat& format;
  int64_t units;
  int64_t passes;  // About how many are to come, which tells what preparation is worth its time.
};

absl::StatusOr<std::unique_ptr<Engine>> MakeEngine(const EngineInput& input, Device device);

}  // namespace som
