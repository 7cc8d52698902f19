#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/search/boxed_rows.h"
#include "core/search/frame.h"
#include "core/search/match.h"
#include "core/search/measure.h"
#include "core/search/tree_search.h"

namespace som {

// Searches the same rows again and again while a codebook changes, with Searcher's results. It is
// quicker for keeping the rows' encodings and starting from their last winners.
class WinnerTracker {
 public:
  // `rows` must outlive the tracker. About `passes` searches are to come.
  WinnerTracker(MatrixView rows, Measure measure, int64_t passes);

  // Called from several threads, within a ParallelFor.
  using MoveSink = absl::FunctionRef<void(std::span<const Move>)>;

  // Finds each row's winner, and reports the rows for which it is a new one.
  absl::Status Update(MatrixView codebook, MoveSink sink, const std::stop_token& stop);
  std::span<const int32_t> winners() const { return winners_; }

  // Leaves winners() as they are.
  absl::StatusOr<Matches> FindNearest(MatrixView codebook, int k, const std::stop_token& stop);

 private:
  // Gets some rows of a chunk and their matches, and perhaps a copy of their values.
  using ChunkSink = absl::FunctionRef<void(int64_t first_row, std::span<const int32_t>,
                                           MatrixView copy, MatrixSpan<const Match>)>;

  // What a pass does to the rows before it searches them.
  struct Plan {
    bool review;    // The units get a new order, and perhaps another method.
    bool guess;     // The last winners would mislead.
    bool sort;      // By the last winners.
    bool remember;  // The units hardly move, so far tiles stay far.
  };

  Plan MakePlan(MatrixView codebook);
  double Restlessness(MatrixView codebook);
  std::unique_ptr<TileTree> Prepare(MatrixView codebook, int k, bool review);
  void Ready(const TileTree& tree, const Plan& plan, int64_t first_row, bool kept,
             RowPanels& panels, const std::stop_token& stop) const;
  absl::Status Search(MatrixView codebook, Query query, ChunkSink sink,
                      const std::stop_token& stop);

  absl::Status SearchInBoxes(MatrixView codebook, Query query, ChunkSink sink,
                             const std::stop_token& stop);

  MatrixView rows_;
  Measure measure_;
  int64_t passes_;
  int64_t passes_done_ = 0;
  Buffer<int32_t> winners_;

  std::vector<BoxedRows> boxed_chunks_;  // For rows that boxes suit. The rest is for tiles.

  std::vector<Method> methods_;
  std::vector<std::shared_ptr<const Frame>> frames_;  // One a method, made when it is first tried.
  bool slots_are_winners_ = false;
  size_t method_ = 0;
  std::unique_ptr<TileTree> last_tree_;  // Its codebook has changed since.
  std::vector<int32_t> order_;
  Matrix watched_units_;                // A sample of the last codebook.
  std::vector<RowPanels> kept_chunks_;  // In the frame of `method_`.
  std::atomic<int64_t> kept_bytes_ = 0;
};

}  // namespace som
