#pragma once

#include <atomic>
#include <memory>
#include <stop_token>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/search/frame.h"
#include "core/search/match.h"
#include "core/search/measure.h"

namespace som {

class TileTree;

// Finds rows' nearest units in one codebook, on the CPU. The result is that of calling Distance()
// for every unit. What it prepares for a search, it keeps for the next. Safe to use from many
// threads.
class Searcher {
 public:
  // `codebook` must be finite and outlive the searcher. For tiles it chooses among `methods`, or by
  // default among all that can suit; the choice changes only the time.
  Searcher(MatrixView codebook, Measure measure, std::vector<Method> methods = {});
  ~Searcher();

  // Needs 1 <= k <= units, and the codebook's number of columns.
  absl::StatusOr<Matches> FindNearest(MatrixView rows, int k,
                                      const std::stop_token& stop = {}) const;

 private:
  struct Prepared;
  void SearchInBoxes(MatrixView rows, const std::stop_token& stop, MatrixSpan<Match> out) const;
  void SearchInTiles(MatrixView rows, const std::stop_token& stop, MatrixSpan<Match> out) const;
  size_t MethodFor(MatrixView rows, int k) const;
  const TileTree& TreeFor(size_t method) const;

  MatrixView codebook_;
  Measure measure_;
  std::vector<Method> methods_;
  mutable std::vector<Prepared> prepared_;
  mutable std::atomic<size_t> method_;
  mutable std::atomic<int64_t> rows_so_far_ = 0;
};

}  // namespace som
