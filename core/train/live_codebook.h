#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/math/column_summary.h"
#include "core/search/match.h"
#include "core/search/measure.h"

namespace hwy {
class Sorter;
}

namespace som {

// A codebook that changes after every row. The move toward one row is put off until the next is
// presented, so that both take one pass over the units. For one thread at a time.
//
// A unit never leaves the box around the rows and the units as they began, even if it is repelled.
class LiveCodebook {
 public:
  // `summary` describes all rows to come. Under the cosine metric they come from ToUnitLength.
  // `repels` tells whether any pull will be negative.
  static absl::StatusOr<LiveCodebook> Create(MatrixView codebook, const Measure& measure,
                                             const ColumnSummary& summary, bool repels);

  // From this many values on, a sweep takes long enough to be worth waking other threads for.
  static bool UsesThreads(int64_t values) { return values >= 1 << 19; }

  int64_t units() const { return units_; }

  // Moves the units by pulls() toward the row before, then measures them against this one.
  // The row must outlive the next call.
  void Present(std::span<const float> row);

  // The presented row's `count` nearest units, in the order that Distance() gives them.
  std::span<const int32_t> Nearest(int64_t count);

  // For each unit, the share of the way to the presented row that it is to move. It keeps its
  // values from row to row. Entries past units() are padding, and must stay 0.
  std::span<float> pulls() { return pulls_; }

  // Makes the move that is due, clears the pulls and copies the units out.
  void CopyTo(MatrixSpan<float> codebook);
  // Puts back what CopyTo gave, before any row is presented.
  void CopyFrom(MatrixView codebook);

 private:
  // A row as a sweep takes it, where it may have gaps.
  struct SplitRow {
    Buffer<float> values;
    Buffer<float> known;
    Buffer<float> scales;
  };

  LiveCodebook() = default;

  // Where a unit's first value is in the tiles, and how far apart its values are.
  std::pair<float*, int64_t> Locate(int64_t unit);
  void CopyUnit(int64_t unit, std::span<float> values);
  // Sorts units whose scores are too close to tell apart.
  void SortExactly(std::span<int32_t> units);

  Measure measure_;
  int64_t units_ = 0;
  Buffer<float> tiles_;
  Buffer<float> pulls_;
  Buffer<float> floors_;
  Buffer<float> scores_;

  bool general_ = false;
  Buffer<float> scales_;
  std::vector<float> lowest_;
  std::vector<float> highest_;
  std::span<const float> row_;
  SplitRow toward_;
  SplitRow next_;
  bool backwards_ = false;

  // A unit whose score is above score * factor + slack is surely further away.
  float doubt_factor_ = 1;
  float doubt_slack_ = 0;
  std::shared_ptr<const hwy::Sorter> sorter_;
  std::vector<uint64_t> keys_;
  std::vector<int32_t> nearest_;
  std::vector<Match> close_;
  std::vector<float> unit_;
};

}  // namespace som
