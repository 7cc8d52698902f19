#pragma once

#include <array>
#include <memory>
#include <stop_token>

#include "absl/functional/function_ref.h"
#include "core/data/feature_space.h"
#include "core/search/cuda/groups.h"
#include "core/search/cuda/layout.h"
#include "core/search/match.h"
#include "core/search/measure.h"

namespace som::cuda {

// Searches one set of rows on the GPU, in one codebook after another. From one thread at a time.
class RowSearch {
 public:
  struct Options {
    int64_t units = 0;
    int k = 1;  // The most matches a row that will be asked for.
    bool training = false;
  };

  // Queues more work for a slab whose search is queued on the same stream.
  using Visitor = absl::FunctionRef<absl::Status(const Slab&, cudaStream_t)>;

  // `samples` must have rows, and outlive the result. `take_more` may take arrays of the caller's
  // own, which count against the budget and live as long as the result.
  static absl::StatusOr<std::unique_ptr<RowSearch>> Create(
      const Samples& samples, const Measure& measure, Options options,
      absl::FunctionRef<void(DeviceMemory&)> take_more);

  // Whether all rows stay on the device, in the same places from one search to the next.
  bool resident() const { return arrays_.streamed[0].rows == 0; }

  // Work that is queued here comes before that of the next search.
  cudaStream_t stream() const { return streams_[0].get(); }
  Courier& courier() { return courier_; }

  // Visits each slab once it has its `winners`, and waits for all that was queued.
  absl::Status FindWinners(MatrixView codebook, Visitor visit, const std::stop_token& stop);

  absl::StatusOr<Matches> FindNearest(MatrixView codebook, int k, const std::stop_token& stop);

 private:
  explicit RowSearch(const Samples& samples) : samples_(samples) {}

  absl::Status Describe(const Dimensions& dimensions, const Measure& measure, const Groups& groups);
  absl::Status Load(const Slab& slab, cudaStream_t stream);
  absl::Status Search(MatrixView codebook, Goal goal, Visitor visit, Visitor collect,
                      const std::stop_token& stop);

  const Samples& samples_;
  std::array<Stream, 2> streams_;
  Courier courier_;
  DeviceMemory memory_;
  Space space_{};
  Arrays arrays_;
  size_t loaded_ = 0;  // Of the resident slabs.
};

}  // namespace som::cuda
